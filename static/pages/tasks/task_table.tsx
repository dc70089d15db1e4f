import type { VNode } from "preact";
import type { Task } from "../../api/types";
import { ActionsHeading } from "../../components/actions_heading";
import { AnalysisTag } from "../../components/analysis_tag";
import { Badge, Tag } from "../../components/labels";
import { LongName } from "../../components/long_name";
import { ProjectTag } from "../../components/project_field";
import { UploadTag } from "../../components/run_labels";
import { RunOutcome } from "../../components/run_progress";
import { RemarksLine } from "../../components/run_remarks";
import { ScheduleTag } from "../../components/schedule_facts";
import { TaskActions } from "../../components/task_actions";
import { TaskMenu } from "../../components/task_menu";
import { formatDate, plural, UNKNOWN } from "../../logic/format";
import { leadingRun, roundStatus, roundText } from "../../logic/rounds";
import { runHref } from "../../logic/route";
import { canCompare, isScheduled } from "../../logic/run_status";
import { TaskNodes } from "./task_nodes";

interface Handlers {
  picks: number[];
  hasNodeColumn: boolean;
  /** The node that the list is filtered by. Its runs stand for their tasks. */
  node: number | null;
  onPick: (run: number) => void;
  onChanged: () => void;
  onDeleted: (task: Task) => void;
}

function TaskRow({ task, ...props }: Handlers & { task: Task }): VNode {
  const { picks, onPick, onChanged, onDeleted } = props;
  const round = task.latest_runs;
  const latest = task.latest_run;
  const run = leadingRun(task, props.node);
  const isPicked = picks.includes(run.id);
  return (
    <tr class={isPicked ? "is-picked" : undefined}>
      <td class="col-pick">
        <input
          type="checkbox"
          aria-label={`Pick ${task.name} to compare`}
          checked={isPicked}
          disabled={!canCompare(run) && !isPicked}
          onChange={() => onPick(run.id)}
        />
      </td>
      <td>
        <div class="task-name">
          <a href={runHref(run.id)} title={task.name}>
            {task.name}
          </a>
          <AnalysisTag spec={task.spec} />
          {!props.hasNodeColumn && <UploadTag run={latest} />}
          {task.run_count > 1 && (
            <a href={runHref(run.id, "history")}>
              <Tag text={plural(task.run_count, "run")} />
            </a>
          )}
          <ProjectTag project={task.project} />
          <ScheduleTag schedule={task.schedule} />
        </div>
        <div class="muted">{task.target !== task.name && <LongName name={task.target} />}</div>
        <RemarksLine run={latest} tags={task.tags} />
      </td>
      {props.hasNodeColumn && (
        <td class="col-nodes from-medium">
          {task.is_upload ? <UploadTag run={latest} /> : <TaskNodes round={round} />}
        </td>
      )}
      <td class="col-outcome">
        <Badge {...roundStatus(round)} />
        <div class="muted from-medium">
          {round.length > 1 && !isScheduled(run) ? roundText(round) : <RunOutcome run={latest} />}
        </div>
      </td>
      <td class="col-date from-wide">
        {run.state === "queued" ? UNKNOWN : formatDate(latest.started_at ?? run.created_at)}
        <div class="muted" title={task.owner}>
          {task.owner}
        </div>
      </td>
      <td class="col-actions">
        <div class="actions">
          <TaskActions task={task} look="icon" onStopped={onChanged} onQueued={onChanged} />
          <TaskMenu task={task} onChanged={onChanged} onDeleted={() => onDeleted(task)} />
        </div>
      </td>
    </tr>
  );
}

export function TaskTable({ tasks, ...handlers }: Handlers & { tasks: Task[] }): VNode {
  return (
    <table class="list" aria-label="Tasks">
      <thead>
        <tr>
          <th class="col-pick">
            <span class="for-readers">Compare</span>
          </th>
          <th>Task</th>
          {handlers.hasNodeColumn && <th class="col-nodes from-medium">Nodes</th>}
          <th class="col-outcome">Latest run</th>
          <th class="col-date from-wide">Started, owner</th>
          <ActionsHeading />
        </tr>
      </thead>
      <tbody>
        {tasks.map((task) => (
          <TaskRow key={task.id} task={task} {...handlers} />
        ))}
      </tbody>
    </table>
  );
}
