import type { VNode } from "preact";
import { apiUrl } from "../../api/client";
import type { Run, Task } from "../../api/types";
import { Button } from "../../components/button";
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
import { formatDate, joinFacts } from "../../logic/format";
import { leadingRun } from "../../logic/rounds";
import { href, nodeHref, runHref } from "../../logic/route";
import { executionsText, isActive } from "../../logic/run_status";

interface Props {
  run: Run;
  task: Task;
  onChanged: () => void;
}

export function RunHeader({ run, task, onChanged }: Props): VNode {
  const { viewedRuns } = useLogin();
  // Earlier runs may have been deleted, and the others keep their numbers.
  const runs = Math.max(run.number, task.latest_run.number);
  return (
    <header class="page-header run-header">
      <div class="run-identity">
        <div>
          <h1 title={run.name}>{run.name}</h1>
          <RunBadge run={run} />
          <PinnedTag run={run} />
          <ProjectTag project={task.project} />
          {run.node && !viewedRuns && (
            <a class="run-node" href={nodeHref(run.node.id)} title={run.node.name}>
              on {run.node.name}
            </a>
          )}
          <span class="muted">
            {joinFacts(
              runs > 1 && `Run ${run.number} of ${runs}`,
              run.repeat > 1 &&
                !isActive(run) &&
                executionsText(run.finished_executions, run.repeat),
              !viewedRuns && !run.upload && task.owner,
              !run.upload && formatDate(run.started_at ?? run.created_at),
            )}
          </span>
          {task.target !== run.name && (!run.upload || run.id === task.latest_run.id) && (
            <LongName name={task.target} />
          )}
        </div>
        {run.upload && <p class="muted upload-line">{uploadText(run)}</p>}
        <RemarksLine run={run} />
      </div>
      <div class="actions">
        <RemarksButton look="plain" run={run} onChanged={onChanged} />
        {run.has_data && !viewedRuns && (
          <Button icon="compare" label="Compare with…" href={href("tasks", { pick: run.id })} />
        )}
        {run.has_data && !viewedRuns && (
          <Button
            look="icon"
            icon="download"
            label="Download the run file"
            href={apiUrl(`runs/${run.id}/file`)}
            isDownload
          />
        )}
        <TaskActions
          task={task}
          look="plain"
          onStopped={onChanged}
          onQueued={(queued) => navigate(runHref(leadingRun(queued, run.node?.id).id))}
          onDeleted={() => navigate(href("tasks"), { replace: true })}
        />
        <PinButton run={run} onChanged={onChanged} />
        <TaskMenu task={task} run={run} onChanged={onChanged} />
      </div>
    </header>
  );
}
