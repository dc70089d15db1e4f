import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Trend, TrendPoint } from "../../api/run_types";
import type { Run, Task } from "../../api/types";
import { ActionsHeading } from "../../components/actions_heading";
import { Button } from "../../components/button";
import { RunBadge, Tag } from "../../components/labels";
import { NodeTag } from "../../components/node_runs";
import { DeleteRunDialog, PinButton, PinnedTag } from "../../components/run_keeping";
import { LabelLinks, uploadText } from "../../components/run_labels";
import { RunOutcome } from "../../components/run_progress";
import { NoteLine, RemarksButton, TagLinks } from "../../components/run_remarks";
import { formatBytes, formatDate, joinFacts, UNKNOWN } from "../../logic/format";
import { runHref } from "../../logic/route";
import { canCompare, isActive } from "../../logic/run_status";
import { changeText, figureLabel, formatSpread, previousPoints } from "../../logic/trend";

interface Props {
  trend: Trend;
  task: Task;
  shown: Run;
  picks: number[];
  onPick: (run: number) => void;
  onChanged: () => void;
  /** The link to those of the runs that have a label. */
  narrow: (key: string, value: string) => string;
  /** The link to a comparison of two runs. */
  compare: (first: number, second: number) => string;
}

interface RowProps extends Props {
  point: TrendPoint;
  previous: TrendPoint | undefined;
}

function HistoryRow({ point, previous, ...props }: RowProps): VNode {
  const { run, value, noise, reason, source } = point;
  const { shown, picks, compare } = props;
  const isShown = run.id === shown.id;
  const isPicked = picks.includes(run.id);
  const [isDeleting, setDeleting] = useState(false);
  const change = changeText(point, previous);
  return (
    <tr class={isPicked ? "is-picked" : undefined}>
      <td class="col-pick">
        <input
          type="checkbox"
          aria-label={`Pick run ${run.number} to compare`}
          checked={isPicked}
          disabled={!canCompare(run) && !isPicked}
          onChange={() => props.onPick(run.id)}
        />
      </td>
      <td>
        <div class="task-name">
          <a href={runHref(run.id)}>Run {run.number}</a>
          <NodeTag run={run} />
          {isShown && <Tag text="this run" />}
          <PinnedTag run={run} />
          <LabelLinks run={run} hrefOf={props.narrow} />
          <TagLinks tags={run.tags} />
        </div>
        <div class="history-detail">
          <span class="muted" title={joinFacts(uploadText(run), run.upload?.file)}>
            {joinFacts(
              formatDate(run.started_at ?? run.created_at),
              run.has_data && formatBytes(run.size_bytes),
            )}
          </span>
          <NoteLine note={run.note} />
        </div>
      </td>
      <td class="col-state">
        <RunBadge run={run} />
      </td>
      <td class="col-result from-wide">
        <RunOutcome run={run} />
      </td>
      <td class="col-figure numeric" title={reason ?? undefined}>
        {source && source !== "measured" && <Tag text={source} />}{" "}
        {value === null ? UNKNOWN : formatSpread(value, noise, props.trend.metric.unit)}
      </td>
      <td class="col-step numeric from-medium">
        {change && previous && (
          <a
            href={compare(previous.run.id, run.id)}
            title={`Compare run ${run.number} with run ${previous.run.number} before it`}
          >
            {change}
          </a>
        )}
      </td>
      <td class="col-link from-medium">
        {!isShown && canCompare(run) && canCompare(shown) && (
          <a href={compare(run.id, shown.id)}>Compare with run {shown.number}</a>
        )}
      </td>
      <td class="col-actions">
        <div class="actions">
          <RemarksButton look="icon" run={run} onChanged={props.onChanged} />
          <PinButton run={run} onChanged={props.onChanged} />
          {run.can_manage && (
            <Button
              look="icon"
              icon="trash"
              label={`Delete run ${run.number}`}
              disabled={isActive(run)}
              onClick={() => setDeleting(true)}
            />
          )}
        </div>
        {isDeleting && (
          <DeleteRunDialog
            run={run}
            task={props.task}
            onDeleted={isShown ? undefined : props.onChanged}
            onClose={() => setDeleting(false)}
          />
        )}
      </td>
    </tr>
  );
}

/** The runs of a trend, newest first. */
export function HistoryTable(props: Props): VNode {
  const { points, metric } = props.trend;
  const previous = previousPoints(points);
  return (
    <table class="list" aria-label="Runs">
      <thead>
        <tr>
          <th class="col-pick">
            <span class="for-readers">Pick</span>
          </th>
          <th>Run</th>
          <th class="col-state">State</th>
          <th class="col-result from-wide">Result</th>
          <th class="col-figure numeric">{figureLabel(metric.name)}</th>
          <th class="col-step numeric from-medium">Change</th>
          <th class="col-link from-medium">
            <span class="for-readers">Compare</span>
          </th>
          <ActionsHeading />
        </tr>
      </thead>
      <tbody>
        {points
          .map((point, index) => (
            <HistoryRow key={point.run.id} point={point} previous={previous[index]} {...props} />
          ))
          .reverse()}
      </tbody>
    </table>
  );
}
