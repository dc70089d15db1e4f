// The figures of two system runs: side by side, and over each other.
import type { VNode } from "preact";
import type { ComparedFigure, ComparedSystems, ResourceName } from "../../api/system";
import { Panel } from "../../components/panel";
import { SeriesChart } from "../../components/series_chart";
import { SIDES } from "../../logic/differences";
import { formatValue } from "../../logic/format";
import {
  commonAxis,
  differenceText,
  leastHeight,
  PLANS,
  RESOURCES,
  resample,
} from "../../logic/system_charts";

const CHART_LIMIT = 6;

interface Props {
  system: ComparedSystems;
  name: ResourceName;
}

function Overlay({ system, name, figure }: Props & { figure: ComparedFigure }): VNode {
  const axis = commonAxis(system.baseline, system.candidate);
  const [before = [], after = []] = SIDES.map((side) =>
    resample(figure[side].values, system[side], axis),
  );
  return (
    <SeriesChart
      title={figure.label}
      axis={axis}
      unit={figure.unit}
      atLeast={
        figure.name === "busy" ? 1 : figure.unit === "share" ? 0.1 : leastHeight(name, figure.name)
      }
      lines={[
        { label: "Baseline", color: "muted", values: before, isDashed: true },
        { label: "Candidate", color: "accent", values: after },
      ]}
    />
  );
}

/** More use is neither better nor worse, so only saturation and errors take a colour. */
function FigureRow({ figure }: { figure: ComparedFigure }): VNode {
  const { baseline, candidate, unit, noise, significant, aspect } = figure;
  const isKnown = baseline.mean !== null && candidate.mean !== null;
  const change = (candidate.mean ?? 0) - (baseline.mean ?? 0);
  const tone = aspect === "use" ? "" : `tone-${change > 0 ? "worse" : "better"}`;
  return (
    <tr class={significant ? `is-different ${tone}` : undefined}>
      <td title={figure.like ? `As in ${figure.like}` : undefined}>{figure.label}</td>
      {SIDES.map((side) => (
        <td key={side} class="numeric" title={`Peak ${formatValue(figure[side].peak, unit)}`}>
          {formatValue(figure[side].mean, unit)}
        </td>
      ))}
      <td class="numeric figure-change" title={significant ? "Beyond noise" : "Within noise"}>
        {isKnown && differenceText(change, unit)}
      </td>
      <td class="numeric muted from-small">{noise ? `±${formatValue(noise, unit)}` : ""}</td>
    </tr>
  );
}

function ComparedPanel({ system, name }: Props): VNode {
  const { label, figures } = system[name];
  const known = Object.values(figures).filter((figure) =>
    SIDES.some((side) => figure[side].mean !== null),
  );
  const { use, saturation } = PLANS[name].headline;
  const main = known.filter((figure) => [...use, ...saturation].includes(figure.name));
  const charted = new Set([...main, ...known.filter(({ significant }) => significant)]);
  return (
    <Panel title={label}>
      <div class="compared-resource">
        <table class="system-table">
          <thead>
            <tr>
              <th class="col-compared-figure">Mean of</th>
              <th class="numeric">Baseline</th>
              <th class="numeric">Candidate</th>
              <th class="numeric">Difference</th>
              <th class="numeric from-small">Noise</th>
            </tr>
          </thead>
          <tbody>
            {known.map((figure) => (
              <FigureRow key={figure.name} figure={figure} />
            ))}
          </tbody>
        </table>
        <div class="series-grid">
          {[...charted].slice(0, CHART_LIMIT).map((figure) => (
            <Overlay key={figure.name} system={system} name={name} figure={figure} />
          ))}
        </div>
      </div>
    </Panel>
  );
}

export function ComparedFigures({ system }: { system: ComparedSystems }): VNode {
  return (
    <div class="stack">
      {RESOURCES.map((name) => (
        <ComparedPanel key={name} system={system} name={name} />
      ))}
    </div>
  );
}
