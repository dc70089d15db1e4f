// The panels of figures about one region.
import type { VNode } from "preact";
import type { Region, RegionFigure, Sourced } from "../../api/regions";
import type { Figure } from "../../api/run_types";
import { Tag } from "../../components/labels";
import { Facts, Panel } from "../../components/panel";
import { PartsBar, ReasonName } from "../../components/reasons";
import { metricText } from "../../logic/counters";
import { formatShare, formatTime, joinFacts, plural } from "../../logic/format";
import { reasonOf } from "../../logic/reasons";
import { barParts, caveatsOf } from "../../logic/regions";
import { runHref } from "../../logic/route";
import type { ViewProps } from "../run/view";

function SourceMark({ source, note }: Sourced): VNode | null {
  const isPlain = source === "measured" || source === "unavailable";
  return isPlain ? null : <Tag text={source} title={note ?? undefined} />;
}

function Caveats({ figures }: { figures: [string, Sourced][] }): VNode {
  return (
    <>
      {caveatsOf(figures).map((text) => (
        <p key={text} class="footnote">
          {text}
        </p>
      ))}
    </>
  );
}

export function RegionSplit({ region }: { region: Region }): VNode {
  const { name, parent, parts, wall_ns, calls, thread_count, longest_thread_ns } = region;
  const labelled = parts.map((part): [string, Sourced] => [reasonOf(part.name).label, part]);
  return (
    <Panel title={name} aside={parent && <span class="muted">inside {parent}</span>}>
      <p>
        <strong>{formatTime(wall_ns)}</strong> of wall time in {plural(calls, "call")}
        {thread_count > 1 &&
          `, summed over ${plural(thread_count, "thread")}. The longest has ${formatTime(longest_thread_ns)}`}
        . <SourceMark {...region} />
      </p>
      <PartsBar parts={barParts(parts)} />
      <ul class="region-split" aria-label="Where its time went">
        {parts.map((part) => (
          <li key={part.name}>
            <span>
              <ReasonName name={part.name} /> <SourceMark {...part} />
            </span>
            <span class={part.ns === null ? "numeric muted" : "numeric"}>
              {part.ns === null ? "unavailable" : formatTime(part.ns)}
            </span>
            <span class="numeric muted">{part.share !== null && formatShare(part.share)}</span>
          </li>
        ))}
      </ul>
      <Caveats figures={[["Wall time", region], ...labelled]} />
    </Panel>
  );
}

export function RegionCounts(props: { title: string; figures: RegionFigure[] }): VNode | null {
  const { title, figures } = props;
  if (figures.length === 0) return null;
  return (
    <Panel title={title}>
      <dl class="facts">
        {figures.map((figure) => (
          <div key={figure.name}>
            <dt title={figure.formula}>{figure.label ?? figure.name}</dt>
            <dd class={figure.value === null ? "muted" : undefined}>
              {figure.value === null ? "unavailable" : metricText(figure.value, figure.unit)}{" "}
              <SourceMark {...figure} />
            </dd>
          </div>
        ))}
      </dl>
      <Caveats figures={figures.map((figure) => [figure.label ?? figure.name, figure])} />
    </Panel>
  );
}

/** Each execution as a dot on one axis, which leads to its functions. */
export function RegionRepeats({ figure, view }: { figure: Figure; view: ViewProps }): VNode {
  const { mean, deviation, minimum, maximum, values, count } = figure;
  const known = values.filter((value) => value !== null);
  const [low, high] = [Math.min(...known), Math.max(...known)];
  const place = (value: number): string =>
    `${high > low ? (100 * (value - low)) / (high - low) : 50}%`;
  const spread =
    deviation !== null &&
    joinFacts(formatTime(deviation), mean > 0 && formatShare(deviation / mean));
  return (
    <Panel title="Its wall time in one execution">
      <div class="execution-dots region-dots">
        <div class="dots">
          {known.map((value, index) => {
            const label = `Execution ${index + 1}: ${formatTime(value)}`;
            const params = { ...view.route.params, execution: index + 1 };
            return (
              <a
                key={index}
                class="execution-dot"
                title={label}
                href={runHref(view.run.id, "functions", params)}
                style={{ left: place(value) }}
              >
                <span class="visually-hidden">{label}</span>
              </a>
            );
          })}
        </div>
        <div class="footnote">
          <span>{formatTime(low)}</span>
          <span>{formatTime(high)}</span>
        </div>
      </div>
      <Facts
        facts={[
          [`Mean of ${count}`, formatTime(mean)],
          ["Standard deviation", spread || null],
          ["Range", `${formatTime(minimum)} to ${formatTime(maximum)}`],
        ]}
      />
    </Panel>
  );
}
