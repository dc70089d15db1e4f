import type { VNode } from "preact";
import type { Run, Summary } from "../../api/types";
import { Panel } from "../../components/panel";
import { formatCount, formatValue, joinFacts } from "../../logic/format";
import { figureLabel } from "../../logic/trend";

function workText({ work }: Run, { repeats, metric, total }: Summary): string {
  if (!work) return "";
  const cost = repeats ? repeats.figures.find(({ name }) => name === metric.name)?.mean : total;
  return joinFacts(
    `${work.count < 1 ? work.count : formatCount(work.count)} ${work.unit}${repeats ? " in each execution" : ""}`,
    Boolean(cost) &&
      `${figureLabel(metric.name)} for each: ${formatValue((cost ?? 0) / work.count, metric.unit)}`,
  );
}

/** The note in full, and the work count. A run that did not finish has no cost for each unit. */
export function Remarks({ run, summary }: { run: Run; summary: Summary }): VNode | null {
  if (!run.note && !run.work) return null;
  const isWhole = run.state === "done" && run.finished_executions === run.repeat;
  const work = workText(run, isWhole ? summary : { ...summary, total: 0, repeats: null });
  return (
    <Panel title="Notes" aside={work && <span class="muted">{work}</span>}>
      {run.note && (
        <p class="note" dir="auto">
          {run.note}
        </p>
      )}
    </Panel>
  );
}
