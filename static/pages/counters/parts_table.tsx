// A category's metrics and events for each thread, or for each execution.
import type { VNode } from "preact";
import type { ByName, CountedMetric, Counters } from "../../api/counters";
import { SourceTags } from "../../components/labels";
import { SortHeading } from "../../components/sort_heading";
import { eventsOf, formatMetric, partOf, unitWords } from "../../logic/counters";
import { formatCount, formatTime, joinFacts } from "../../logic/format";
import { parseSort, sortRows } from "../../logic/rows";
import type { CountersView } from "./event_link";

export type Split = "thread" | "execution";
type Part = ByName<number | null> & { name: string; detail: string };

interface Column {
  key: string;
  label: string;
  unit: string;
  value: (part: Part) => number | null | undefined;
}

function partsOf({ threads, executions }: Counters, split: Split): Part[] {
  if (split === "execution") {
    return executions.map((each) => ({
      ...each,
      name: `Execution ${each.execution}`,
      detail: each.elapsed_ns === null ? "" : formatTime(each.elapsed_ns),
    }));
  }
  return threads.map((each) => ({
    ...each,
    name: each.thread,
    detail: joinFacts(
      String(each.tid),
      each.process !== each.thread && each.process,
      executions.length > 0 && `execution ${each.execution}`,
    ),
  }));
}

/** The counts stand beside the ratios, since a high ratio of next to nothing is harmless. */
function columnsOf(counters: Counters, metrics: CountedMetric[]): Column[] {
  const events = new Map(
    metrics.flatMap((metric) => eventsOf(counters, metric)).map((event) => [event.name, event]),
  );
  for (const { formula } of metrics) events.delete(formula);
  return [
    ...metrics.map((metric): Column => {
      const { category, name, label, unit } = metric;
      const value = (part: Part): number | null | undefined => partOf(part, metric);
      return {
        key: `${category}.${name}`,
        label: `${label} ${unitWords(unit)}`.trim(),
        unit,
        value,
      };
    }),
    ...[...events.values()].map(
      ({ name, unit }): Column => ({
        key: name,
        label: name,
        unit,
        value: (part) => part.events[name],
      }),
    ),
  ];
}

interface Props extends CountersView {
  label: string;
  metrics: CountedMetric[];
  split: Split;
}

export function PartsTable({ counters, view: { route }, label, metrics, split }: Props): VNode {
  const columns = columnsOf(counters, metrics);
  const sort = parseSort(route.params.sort ?? "");
  const sorted = columns.find(({ key }) => key === sort.key);
  const unsorted = partsOf(counters, split);
  const parts = sorted
    ? sortRows(unsorted, (part) => sorted.value(part) ?? -Number.MAX_VALUE, sort.isDescending)
    : unsorted;
  return (
    <>
      <div class="scroller counted-parts">
        <table aria-label={`${label} by ${split}`}>
          <thead>
            <tr>
              <th>
                {split === "thread" ? "Thread" : "Execution"} <SourceTags of={metrics} />
              </th>
              {columns.map((column) => (
                <SortHeading
                  key={column.key}
                  column={{ ...column, class: "numeric", isNumeric: true }}
                  sort={sort}
                  route={route}
                />
              ))}
            </tr>
          </thead>
          <tbody>
            {parts.map((part, index) => (
              <tr key={index}>
                <td>
                  <bdi>{part.name}</bdi> <span class="muted">{part.detail}</span>
                </td>
                {columns.map(({ key, unit, value }) => (
                  <td key={key} class="numeric">
                    {formatMetric(value(part), unit)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {split === "thread" && counters.thread_count > parts.length && (
        <p class="footnote">
          The {formatCount(parts.length)} busiest of {formatCount(counters.thread_count)} threads.
        </p>
      )}
    </>
  );
}
