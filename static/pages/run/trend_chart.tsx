import type { Chart, ChartConfiguration, Plugin, PointElement } from "chart.js";
import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import type { Trend, TrendPoint } from "../../api/run_types";
import { ChartCanvas, Legend, type Palette } from "../../components/chart";
import { formatValue } from "../../logic/format";
import { isActive } from "../../logic/run_status";
import { pointLines, type TrendLine, trendLines } from "../../logic/trend";

const WHISKER_PX = 4;
/** With more points than this, full-sized dots would run together. */
const CROWD = 80;

const LINE_COLOURS = ["accent", "good", "kernel", "warning", "better", "muted"];

interface Datum {
  x: number;
  y: number | null;
  noise?: number | null;
}

interface Props {
  trend: Trend;
  /** The runs that stand out: the open one, and those that are picked. */
  marked: number[];
  onChoose: (point: TrendPoint, isPick: boolean) => void;
}

/** Chart.js has no error bars. It keeps a plugin for good, so this reads only from the chart. */
const intervals: Plugin<"line"> = {
  id: "intervals",
  beforeDatasetsDraw(chart: Chart<"line">) {
    chart.data.datasets.forEach((_, line) => {
      drawIntervals(chart, line);
    });
  },
};

function drawIntervals(chart: Chart<"line">, line: number): void {
  const { ctx, scales } = chart;
  const dataset = chart.data.datasets[line];
  const dots = chart.getDatasetMeta(line).data as PointElement[];
  ctx.save();
  ctx.strokeStyle = String(dataset?.borderColor);
  ctx.beginPath();
  ((dataset?.data ?? []) as Datum[]).forEach(({ y, noise }, index) => {
    const x = dots[index]?.x;
    if (y === null || !noise || x === undefined || !scales.y) return;
    const { top, bottom } = chart.chartArea;
    const low = Math.min(bottom, scales.y.getPixelForValue(y - noise));
    const high = Math.max(top, scales.y.getPixelForValue(y + noise));
    ctx.moveTo(x, low);
    ctx.lineTo(x, high);
    for (const end of [low, high]) {
      ctx.moveTo(x - WHISKER_PX, end);
      ctx.lineTo(x + WHISKER_PX, end);
    }
  });
  ctx.stroke();
  ctx.restore();
}

function lineColour(line: number): string {
  return LINE_COLOURS[line % LINE_COLOURS.length] ?? "accent";
}

function trendChart(
  { trend, marked, onChoose }: Props,
  color: Palette,
): ChartConfiguration<"line"> {
  const { points, metric } = trend;
  const isMarked = ({ run }: TrendPoint): boolean => marked.includes(run.id);
  const radius = points.length > CROWD ? 1.5 : 3.5;
  const highest = Math.max(
    0,
    ...points.map(({ value, noise }) => (value ?? 0) + Math.min(noise ?? 0, value ?? 0)),
  );
  const ticks = { color: color("muted"), font: { size: 11 } };
  // Every line has a place for every point, so that an index means the same in all.
  const valuesOf = ({ has }: TrendLine): Datum[] =>
    points.map((point) => ({
      x: point.run.number,
      y: has(point) ? point.value : null,
      noise: point.noise,
    }));
  const lines = trendLines(points);
  const crosses: Datum[] = points.map(({ run, value }) => ({
    x: run.number,
    y: value === null && !isActive(run) ? 1 : null,
  }));
  const isPointed = (index: number | undefined): boolean => index !== undefined && index in points;
  return {
    type: "line",
    plugins: [intervals],
    data: {
      datasets: [
        ...lines.map((each, line) => ({
          data: valuesOf(each) as { x: number; y: number }[],
          spanGaps: true,
          showLine: !each.isScattered,
          borderColor: color(lines.length > 1 ? lineColour(line) : "user"),
          borderWidth: 1.5,
          pointBackgroundColor: points.map((point) =>
            color(isMarked(point) ? "heat" : lineColour(line)),
          ),
          pointBorderWidth: 0,
          pointRadius: points.map((point) => (isMarked(point) ? 5.5 : radius)),
          pointHoverRadius: 6,
          clip: false as const,
        })),
        // Along the top edge, where they cannot be read as fast.
        {
          data: crosses as { x: number; y: number }[],
          yAxisID: "edge",
          showLine: false,
          pointStyle: "crossRot",
          borderColor: color("danger"),
          pointBorderWidth: 2,
          pointHoverBorderWidth: 3,
          pointRadius: radius + 2.5,
          pointHoverRadius: 7,
          clip: false,
        },
      ],
    },
    options: {
      layout: { padding: { top: 8, right: 8 } },
      interaction: { mode: "nearest", axis: "x", intersect: false },
      onHover: (_, [hovered], chart) => {
        chart.canvas.style.cursor = isPointed(hovered?.index) ? "pointer" : "";
      },
      onClick: ({ native }, [clicked]) => {
        const point = points[clicked?.index ?? -1];
        if (point) onChoose(point, native instanceof MouseEvent && native.shiftKey);
      },
      plugins: {
        tooltip: {
          displayColors: false,
          backgroundColor: color("text"),
          titleColor: color("surface"),
          bodyColor: color("surface"),
          caretPadding: 8,
          callbacks: {
            title: ([item]) => pointLines(trend, item?.dataIndex ?? -1)[0],
            label: (item) => pointLines(trend, item.dataIndex).slice(1),
          },
        },
      },
      scales: {
        x: {
          type: "linear",
          min: (points[0]?.run.number ?? 1) - 0.5,
          max: (points.at(-1)?.run.number ?? 1) + 0.5,
          grid: { display: false },
          border: { color: color("border") },
          ticks: {
            ...ticks,
            precision: 0,
            includeBounds: false,
            maxRotation: 0,
            autoSkipPadding: 24,
            callback: (value) => (Number.isInteger(value) ? `Run ${value}` : null),
          },
        },
        y: {
          beginAtZero: true,
          // The room above the highest point must not take a share past 100%.
          suggestedMax: Math.min(highest * 1.15, metric.unit === "share" ? 1 : Infinity),
          grid: { color: color("border") },
          border: { display: false },
          ticks: {
            ...ticks,
            display: highest > 0,
            maxTicksLimit: 6,
            callback: (value) => (value ? formatValue(Number(value), metric.unit) : "0"),
          },
        },
        edge: { type: "linear", display: false, min: 0, max: 1 },
      },
    },
  };
}

export function TrendChart(props: Props): VNode {
  // The chart is configured a moment after a change, and a click may come first.
  const latest = useRef(props);
  latest.current = props;
  const onChoose: Props["onChoose"] = (point, isPick) => latest.current.onChoose(point, isPick);
  const version = JSON.stringify([props.trend, props.marked]);
  const lines = trendLines(props.trend.points);
  return (
    <>
      {lines.length > 1 && (
        <Legend entries={lines.map(({ label }, line) => [lineColour(line), label])} />
      )}
      <div class="trend-chart">
        <ChartCanvas
          label="Trend across the runs"
          data={version}
          configure={(color) => trendChart({ ...props, onChoose }, color)}
        />
      </div>
    </>
  );
}
