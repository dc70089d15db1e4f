import type { ChartConfiguration, ChartDataset } from "chart.js";
import type { ComponentChildren, VNode } from "preact";
import type { SeriesAxis } from "../api/series";
import { formatCount, formatTime, NS_PER_S } from "../logic/format";
import {
  type ChartUnit,
  cappedValues,
  formatChartValue,
  type Line,
  stepPoints,
  sumValues,
  type Values,
  valueScale,
} from "../logic/series";
import { ChartCanvas, Legend, type Palette } from "./chart";

// The same in every chart, so that the times of charts above each other line up.
const VALUE_AXIS_WIDTH = 68;
const PEAK_OVERHANG_PX = 6;

export interface SeriesChartProps {
  title: string;
  axis: SeriesAxis;
  lines: Line[];
  unit: ChartUnit;
  /** Areas on top of each other, the first at the bottom. */
  isStacked?: boolean;
  /** The value axis goes at least this high, so that next to nothing looks like it. */
  atLeast?: number;
  /** Beside the title: a total, or a tag such as "estimated". */
  aside?: ComponentChildren;
  /** In place of the chart when no line has a value, such as why it is unavailable. */
  emptyText?: string;
}

/** How high each line is drawn. */
function heightsOf({ lines, isStacked }: SeriesChartProps): Values[] {
  let below: Values = [];
  return lines.map(({ values, isDashed }) => {
    if (!isStacked || isDashed) return values;
    below = sumValues([below, values]);
    return below;
  });
}

function datasetOf(
  props: SeriesChartProps,
  line: Line,
  heights: Values,
  color: Palette,
): ChartDataset<"line"> {
  const isArea = Boolean(props.isStacked) && !line.isDashed;
  return {
    label: line.label,
    data: stepPoints(props.axis, heights),
    backgroundColor: color(line.color),
    borderColor: color(line.color),
    borderWidth: isArea ? 0 : 1.5,
    borderDash: line.isDashed ? [4, 3] : [],
    // A peak may pass the top of the axis by a little; see valueScale().
    clip: PEAK_OVERHANG_PX,
    pointRadius: 0,
    pointHoverRadius: 0,
    // Earlier datasets are drawn over later ones, so each area shows above the one before.
    fill: isArea && "origin",
    order: isArea ? 1 : 0,
  };
}

function configure(props: SeriesChartProps, color: Palette): ChartConfiguration<"line"> {
  const { axis, lines, unit, atLeast = 0 } = props;
  const heights = heightsOf(props);
  const peak = heights.flat().reduce<number>((most, value) => Math.max(most, value ?? 0), atLeast);
  const { max, step } = valueScale(peak, unit);
  const endS = axis.duration_ns / NS_PER_S;
  const ticks = { color: color("muted"), font: { size: 11 } };
  const timeTick = (seconds: number): string =>
    endS < 1 ? `${formatCount(seconds * 1000)} ms` : `${formatCount(seconds)} s`;
  return {
    type: "line",
    data: {
      datasets: lines.map((line, index) =>
        datasetOf(props, line, cappedValues(heights[index] ?? [], max), color),
      ),
    },
    options: {
      interaction: { mode: "index", intersect: false },
      plugins: {
        tooltip: {
          callbacks: {
            title: ([item]) => `At ${formatTime((item?.parsed.x ?? 0) * NS_PER_S)}`,
            label: ({ dataset, datasetIndex, dataIndex }) => {
              const value = lines[datasetIndex]?.values[Math.floor(dataIndex / 2)] ?? null;
              return ` ${dataset.label}: ${formatChartValue(value, unit)}`;
            },
          },
        },
      },
      scales: {
        x: {
          type: "linear",
          min: 0,
          max: endS,
          grid: { display: false },
          border: { color: color("border") },
          ticks: {
            ...ticks,
            maxTicksLimit: 7,
            maxRotation: 0,
            includeBounds: false,
            callback: (value) => timeTick(Number(value)),
          },
        },
        y: {
          min: 0,
          max,
          grid: { color: color("border") },
          border: { display: false },
          afterFit: (scale) => {
            scale.width = VALUE_AXIS_WIDTH;
          },
          ticks: {
            ...ticks,
            stepSize: step,
            callback: (value) => (value ? formatChartValue(Number(value), unit) : "0"),
          },
        },
      },
    },
  };
}

/** Quantities over time, with a title and a legend. What is not known is a gap. */
export function SeriesChart(props: SeriesChartProps): VNode {
  const { title, lines, aside, emptyText = "Not recorded." } = props;
  const isEmpty = lines.every(({ values }) => values.every((value) => value === null));
  return (
    <figure class="series-chart">
      <figcaption>
        <h3>{title}</h3>
        {aside && <span class="muted">{aside}</span>}
        {!isEmpty && <Legend entries={lines.map(({ color, label }) => [color, label])} />}
      </figcaption>
      {isEmpty ? (
        <p class="series-plot series-empty">{emptyText}</p>
      ) : (
        <div class="series-plot">
          <ChartCanvas
            label={`${title} over time`}
            data={lines}
            configure={(color) => configure(props, color)}
          />
        </div>
      )}
    </figure>
  );
}
