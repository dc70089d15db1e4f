import type { VNode } from "preact";
import { apiUrl } from "../../api/client";
import type { Run, Task } from "../../api/types";
import { AnalysisTag } from "../../components/analysis_tag";
import { Button } from "../../components/button";
import { ExportButton } from "../../components/export_dialog";
import { RunBadge } from "../../components/labels";
import { LongName } from "../../components/long_name";
import { ProjectTag } from "../../components/project_field";
import { PinButton, PinnedTag } from "../../components/run_keeping";
import { uploadText } from "../../components/run_labels";
import { RemarksButton, RemarksLine } from "../../components/run_remarks";
import { TaskActions } from "../../components/task_actions";
import { TaskMenu } from "../../components/task_menu";
import { useLogin } from "../../hooks/contexts";
import { navigate } from "../../hooks/use_route";
import { analysisOf, onlyCounts, watchesMachine } from "../../logic/analyses";
import { formatDate, joinFacts } from "../../logic/format";
import { leadingRun } from "../../logic/rounds";
import { href, nodeHref, type Route, runHref } from "../../logic/route";
import { executionsText, isActive } from "../../logic/run_status";
import { isNarrowed, selectionOf } from "../../logic/selection";
import { useSpec } from "./use_analysis";

interface Props {
  run: Run;
  task: Task;
  route: Route;
  onChanged: () => void;
}

function executionsOf(run: Run): string {
  return run.repeat > 1 && !isActive(run)
    ? executionsText(run.finished_executions, run.repeat)
    : "";
}

function dateOf(run: Run): string {
  return formatDate(run.started_at ?? run.created_at);
}

/** Where and when it ran, and what was noted about it. */
function RunFacts({ run, task }: { run: Run; task: Task }): VNode {
  // Earlier runs may have been deleted, and the others keep their numbers.
  const runs = Math.max(run.number, task.latest_run.number);
  const facts = joinFacts(
    runs > 1 && `Run ${run.number} of ${runs}`,
    executionsOf(run),
    run.upload ? uploadText(run) : joinFacts(task.owner, dateOf(run)),
  );
  return (
    <div class="run-facts">
      <ProjectTag project={task.project} />
      <span class="muted" title={facts}>
        {run.node && (
          <>
            <a href={nodeHref(run.node.id)}>on {run.node.name}</a>
            {" · "}
          </>
        )}
        {facts}
      </span>
      <RemarksLine run={run} />
    </div>
  );
}

export function RunHeader({ run, task, route, onChanged }: Props): VNode {
  const { viewedRuns } = useLogin();
  const spec = useSpec({ run, task });
  // The settings of a series of uploads are those of its latest run.
  const isDescribed = !run.upload || run.id === task.latest_run.id;
  const hasStacks = spec && !watchesMachine(analysisOf(spec)) && !onlyCounts(spec);
  return (
    <header class="page-header run-header">
      <div class="run-identity">
        <h1 title={run.name}>{run.name}</h1>
        <RunBadge run={run} />
        {spec && <AnalysisTag spec={spec} />}
        <PinnedTag run={run} />
        {viewedRuns > 0 && <span class="muted">{joinFacts(executionsOf(run), dateOf(run))}</span>}
        {task.target !== run.name && isDescribed && <LongName name={task.target} />}
      </div>
      <div class="actions">
        <RemarksButton look="plain" run={run} onChanged={onChanged} />
        {run.has_data && !viewedRuns && (
          <Button icon="compare" label="Compare with…" href={href("tasks", { pick: run.id })} />
        )}
        <TaskActions
          task={task}
          look="plain"
          onStopped={onChanged}
          onQueued={(queued) => navigate(runHref(leadingRun(queued, run.node?.id).id))}
        />
        {run.has_data && !viewedRuns && (
          <Button
            look="icon"
            icon="download"
            label="Download the run file"
            href={apiUrl(`runs/${run.id}/file`)}
            isDownload
          />
        )}
        {run.has_data && hasStacks && (
          <ExportButton
            path={`runs/${run.id}`}
            query={selectionOf(route.params)}
            isFiltered={isNarrowed(route.params)}
            offersOutput={run.can_manage && !run.upload && !viewedRuns}
          />
        )}
        <PinButton run={run} onChanged={onChanged} />
        <TaskMenu
          task={task}
          run={run}
          onChanged={onChanged}
          onDeleted={() => navigate(href("tasks"), { replace: true })}
        />
      </div>
      {!viewedRuns && <RunFacts run={run} task={task} />}
    </header>
  );
}
