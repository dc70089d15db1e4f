import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Figure, Repeats } from "../../api/run_types";
import { Tag } from "../../components/labels";
import { Panel } from "../../components/panel";
import { capitalize, formatShare, formatValue, plural, UNKNOWN } from "../../logic/format";
import { runHref } from "../../logic/route";
import { figureLabel } from "../../logic/trend";
import type { ViewProps } from "../run/view";

function spreadText({ mean, deviation, unit }: Figure): string {
  if (deviation === null) return UNKNOWN;
  return `${formatValue(deviation, unit)}${mean ? ` (${formatShare(deviation / Math.abs(mean))})` : ""}`;
}

const STATISTICS: [label: string, text: (figure: Figure) => string][] = [
  ["Mean", ({ mean, unit }) => formatValue(mean, unit)],
  ["Standard deviation", spreadText],
];

const MAIN_COUNTERS = ["cycles", "instructions", "context-switches", "peak-resident-bytes"];

/** Each execution of a repeated run, and how much they differ. */
export function Executions({ repeats, view }: { repeats: Repeats; view: ViewProps }): VNode {
  const { executions, finished, planned } = repeats;
  const [showsAll, setShowsAll] = useState(false);
  const all = repeats.figures.filter(({ name }) => name !== "task-clock");
  const main = all.filter(({ kind, name }) => kind !== "counter" || MAIN_COUNTERS.includes(name));
  const figures = showsAll ? all : main;
  const isMixed = finished > 0 && finished < executions.length;
  return (
    <Panel
      title="Executions"
      aside={
        <>
          {main.length < all.length && (
            <button type="button" class="link-button" onClick={() => setShowsAll(!showsAll)}>
              {showsAll ? "Fewer counters" : "All counters"}
            </button>
          )}
          <span class="muted">
            {finished} of {planned} finished
          </span>
        </>
      }
    >
      <div class="executions">
        <table aria-label="Executions">
          <thead>
            <tr>
              <th>Execution</th>
              {figures.map(({ name, source }) => (
                <th key={name} class="numeric">
                  {figureLabel(name)} {source !== "measured" && <Tag text={source} />}
                </th>
              ))}
              <th>Ending</th>
            </tr>
          </thead>
          <tbody>
            {executions.map(({ text, finished: isFinished }, index) => (
              <tr key={index} class={isFinished ? undefined : "is-unfinished"}>
                <td>
                  <a
                    title="Show only this execution's functions"
                    href={runHref(view.run.id, "functions", { execution: index + 1 })}
                  >
                    Execution {index + 1}
                  </a>
                </td>
                {figures.map(({ name, values, unit }) => (
                  <td key={name} class="numeric">
                    {formatValue(values[index], unit)}
                  </td>
                ))}
                <td>{capitalize(text)}</td>
              </tr>
            ))}
          </tbody>
          <tfoot hidden={finished < 2}>
            {STATISTICS.map(([label, text]) => (
              <tr key={label}>
                <th>{label}</th>
                {figures.map((figure) => (
                  <td key={figure.name} class="numeric">
                    {text(figure)}
                  </td>
                ))}
                <td class="muted">{isMixed && `of the ${finished} that finished`}</td>
              </tr>
            ))}
          </tfoot>
        </table>
      </div>
      <p class="footnote">
        The functions' costs, the samples and the counters of this run add up{" "}
        {plural(executions.length, "execution")}. A comparison is per execution.
      </p>
    </Panel>
  );
}
