import type { VNode } from "preact";
import type { Run } from "../../api/types";
import { RunBadge, Tag } from "../../components/labels";
import { RunOutcome } from "../../components/run_progress";
import { formatDate } from "../../logic/format";
import { compareHref, runHref } from "../../logic/route";
import { canCompare } from "../../logic/run_status";
import type { ViewProps } from "./view";

function HistoryRow({ run, shown }: { run: Run; shown: Run }): VNode {
  const isShown = run.id === shown.id;
  const link = compareHref(Math.min(run.id, shown.id), Math.max(run.id, shown.id));
  return (
    <tr>
      <td>
        <div class="task-name">
          <a href={runHref(run.id)}>Run {run.number}</a>
          {isShown && <Tag text="this run" />}
        </div>
      </td>
      <td class="col-state">
        <RunBadge run={run} />
      </td>
      <td class="col-outcome from-medium">
        <RunOutcome run={run} />
      </td>
      <td class="col-date from-wide">{formatDate(run.started_at ?? run.created_at)}</td>
      <td class="col-link">
        {!isShown && canCompare(run) && canCompare(shown) && (
          <a href={link}>Compare with run {shown.number}</a>
        )}
      </td>
    </tr>
  );
}

/** Every run of the task, newest first. */
export function HistoryTab({ run, task }: ViewProps): VNode {
  const runs = [...(task.history ?? [])].sort((a, b) => b.number - a.number);
  return (
    <div class="card">
      <table class="list" aria-label="Runs">
        <thead>
          <tr>
            <th>Run</th>
            <th class="col-state">State</th>
            <th class="col-outcome from-medium">Result</th>
            <th class="col-date from-wide">Started</th>
            <th class="col-link">
              <span class="for-readers">Compare</span>
            </th>
          </tr>
        </thead>
        <tbody>
          {runs.map((other) => (
            <HistoryRow key={other.id} run={other} shown={run} />
          ))}
        </tbody>
      </table>
    </div>
  );
}
