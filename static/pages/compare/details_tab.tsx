// The counters of both runs, each execution's result, and what differs in how the runs were made.
import type { VNode } from "preact";
import type { ComparedCounter, Comparison, Difference, Scale } from "../../api/comparison";
import { Tag } from "../../components/labels";
import { Panel } from "../../components/panel";
import { changeTone, relativeChange, SIDES, scaleLabel, wordingOf } from "../../logic/differences";
import { capitalize, UNKNOWN } from "../../logic/format";
import { changedWords, markSpans } from "../../logic/word_diff";
import type { TabProps } from "./view";

const KINDS: [Difference["kind"], title: string, same: string][] = [
  ["setting", "Settings", "The settings are the same."],
  ["machine", "Machine", "The machine is the same."],
  ["binary", "Binaries", "The sampled binaries are the same."],
];

const SHORT_TEXT = 24;
/** Comparing words takes time in the square of the length. */
const LONG_TEXT = 4000;

function CounterRow({ counter, scale }: { counter: ComparedCounter; scale: Scale }): VNode {
  const { baseline, candidate, noise, source } = counter;
  const wording = wordingOf(counter.unit, scale);
  const change = baseline === null || candidate === null ? null : candidate - baseline;
  // More of a count need not be worse, so only times take a colour.
  const tone = changeTone(change ?? 0, counter.significant);
  const look = counter.unit === "ns" || tone === "neutral" ? `tone-${tone}` : "";
  return (
    <tr>
      <th scope="row" title={counter.note ?? counter.name}>
        {capitalize(counter.label)} {source !== "measured" && <Tag text={source} />}
      </th>
      {[baseline, candidate].map((value, index) => (
        <td key={index} class="numeric">
          {value === null ? UNKNOWN : wording.value(value)}
        </td>
      ))}
      <td class={`numeric counter-change ${look}`}>
        {change !== null && wording.difference(change)}
      </td>
      <td class="numeric muted from-small">{noise !== null && wording.margin(noise)}</td>
      <td class="numeric muted from-small">
        {change !== null && baseline ? relativeChange(change, baseline) : ""}
      </td>
    </tr>
  );
}

export function Counters({ comparison }: { comparison: Comparison }): VNode {
  const { counters, counter_scale, executions, work } = comparison;
  const known = counters.filter(({ baseline, candidate }) => (baseline ?? candidate) !== null);
  const unknown = counters.filter((counter) => !known.includes(counter));
  const zero = known.filter(
    ({ baseline, candidate, unit }) => baseline === 0 && candidate === 0 && unit !== "ns",
  );
  return (
    <Panel
      title={comparison.region === null ? "Counters" : "Counters in the region"}
      aside={scaleLabel(counter_scale, work.unit)}
    >
      <table class="compared-values">
        <thead>
          <tr>
            <th class="col-counter">Counter</th>
            <th class="numeric">Baseline</th>
            <th class="numeric">Candidate</th>
            <th class="numeric">Difference</th>
            <th class="numeric from-small">Noise</th>
            <th class="numeric from-small">Relative</th>
          </tr>
        </thead>
        <tbody>
          {known
            .filter((counter) => !zero.includes(counter))
            .map((counter) => (
              <CounterRow key={counter.name} counter={counter} scale={counter_scale} />
            ))}
        </tbody>
      </table>
      {known.some(({ noise }) => noise !== null) &&
        executions.baseline + executions.candidate === SIDES.length && (
          <p class="footnote">
            Single runs do not show how much these vary, so their noise is assumed.
          </p>
        )}
      {zero.length > 0 && (
        <p class="footnote">Zero in both runs: {zero.map(({ label }) => label).join(", ")}.</p>
      )}
      {unknown.length > 0 && (
        <p class="footnote" title={unknown[0]?.note ?? undefined}>
          Unavailable in both runs: {unknown.map(({ label }) => label).join(", ")}.
        </p>
      )}
    </Panel>
  );
}

/** Each execution as a dot on one axis, so that an outlier or a drift shows. */
function Executions({ comparison: { measure } }: { comparison: Comparison }): VNode | null {
  const all = [...measure.baseline_values, ...measure.candidate_values];
  if (all.length <= SIDES.length) return null;
  const wording = wordingOf(measure.unit, measure.scale);
  const [low, high] = [Math.min(...all), Math.max(...all)];
  const place = (value: number): string =>
    `${high > low ? (100 * (value - low)) / (high - low) : 50}%`;
  return (
    <Panel title="Executions" aside={capitalize(measure.label)}>
      <div class="execution-dots">
        {SIDES.map((side) => [
          <span key="name" class="muted">
            {capitalize(side)}
          </span>,
          <div key="dots" class="dots">
            {measure[`${side}_values`].map((value, index) => {
              const label = `${capitalize(side)} ${index + 1}: ${wording.value(value)}`;
              return (
                <span
                  key={index}
                  class="execution-dot"
                  role="img"
                  aria-label={label}
                  title={label}
                  style={{ left: place(value) }}
                />
              );
            })}
          </div>,
        ])}
        <div class="footnote">
          <span>{wording.value(low)}</span>
          <span>{wording.value(high)}</span>
        </div>
      </div>
    </Panel>
  );
}

/** In a long text, such as a command with one flag changed, the words that differ are marked. */
function DifferingTexts({ row }: { row: Difference }): VNode {
  const texts = [row.baseline ?? UNKNOWN, row.candidate ?? UNKNOWN] as const;
  const isMarked = texts.every(({ length }) => length > SHORT_TEXT && length < LONG_TEXT);
  const changes = isMarked ? changedWords(...texts) : [];
  return (
    <>
      {texts.map((text, side) => (
        <td key={side}>
          <div>
            {markSpans([{ text, kind: "" }], changes[side] ?? []).map((span, index) =>
              span.isChanged ? <mark key={index}>{span.text}</mark> : span.text,
            )}
          </div>
        </td>
      ))}
    </>
  );
}

function Differences({ rows }: { rows: Difference[] }): VNode {
  return (
    <table class="compared-values is-text">
      <thead>
        <tr>
          <th class="col-setting">Differs in</th>
          <th>Baseline</th>
          <th>Candidate</th>
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={index}>
            <th scope="row">{row.label}</th>
            <DifferingTexts row={row} />
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function DifferencePanels(props: {
  differences: Difference[];
  except?: Difference["kind"];
}): VNode {
  return (
    <div class="stack">
      {KINDS.filter(([kind]) => kind !== props.except).map(([kind, title, same]) => {
        const rows = props.differences.filter((row) => row.kind === kind);
        return (
          <Panel key={kind} title={title}>
            {rows.length > 0 ? <Differences rows={rows} /> : <p class="muted">{same}</p>}
          </Panel>
        );
      })}
    </div>
  );
}

export function DetailsTab({ comparison }: TabProps): VNode {
  return (
    <div class="compare-details">
      <div class="stack">
        <Executions comparison={comparison} />
        <Counters comparison={comparison} />
      </div>
      <DifferencePanels differences={comparison.differences} />
    </div>
  );
}
