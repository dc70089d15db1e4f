import type { ChartConfiguration, Plugin } from "chart.js";
import type { ComponentChildren, VNode } from "preact";
import { ChartCanvas, Legend, type Palette } from "./chart";

const BAR_PX = 12;
const ROW_GAP_PX = 12;
const FIGURE_ROOM_PX = 64;
const LONGEST_LABEL = 28;

export interface BarSeries {
  label: string;
  /** The name of a colour in theme.css. */
  color: string;
  /** One for each row. Null has no bar, and its text says so. */
  values: (number | null)[];
  texts: string[];
}

interface Props {
  title: string;
  rows: string[];
  series: BarSeries[];
  /** The axis goes at least this far. */
  atLeast?: number;
  /** Beside the title: a tag such as "simulated". */
  aside?: ComponentChildren;
}

/** Writes each bar's figure at its end, so that one too short to see can still be read. */
const FIGURES: Plugin<"bar"> = {
  id: "figures",
  afterDatasetsDraw(chart) {
    const { ctx } = chart;
    ctx.save();
    ctx.font = `11px ${getComputedStyle(chart.canvas).fontFamily}`;
    ctx.fillStyle = String(chart.options.color);
    ctx.textBaseline = "middle";
    chart.data.datasets.forEach((dataset, index) => {
      const { texts } = dataset as unknown as BarSeries;
      chart.getDatasetMeta(index).data.forEach(({ x, y }, row) => {
        ctx.fillText(texts[row] ?? "", Math.max(x || 0, chart.chartArea.left) + 5, y + 1);
      });
    });
    ctx.restore();
  },
};

function shortened(label: string): string {
  return label.length > LONGEST_LABEL ? `${label.slice(0, LONGEST_LABEL - 1)}…` : label;
}

function configure(
  { rows, series, atLeast = 0 }: Props,
  color: Palette,
): ChartConfiguration<"bar"> {
  const longest = Math.max(atLeast, ...series.flatMap(({ values }) => values.map(Number)));
  return {
    type: "bar",
    plugins: [FIGURES],
    data: {
      labels: rows.map(shortened),
      datasets: series.map(({ values, texts, ...look }) => ({
        data: values,
        texts,
        backgroundColor: color(look.color),
        barThickness: BAR_PX,
        borderRadius: 2,
      })),
    },
    options: {
      indexAxis: "y",
      events: [],
      color: color("text"),
      layout: { padding: { right: FIGURE_ROOM_PX } },
      scales: {
        x: { display: false, min: 0, max: longest || 1 },
        y: {
          grid: { display: false },
          border: { color: color("border-strong") },
          ticks: { color: color("muted"), font: { size: 12 }, autoSkip: false },
        },
      },
    },
  };
}

/** Named rows of bars on one scale, each with its figure. */
export function BarChart(props: Props): VNode {
  const { title, rows, series, aside } = props;
  const figuresOf = (row: number): string =>
    series.map(({ label, texts }) => `${texts[row]} ${label.toLowerCase()}`.trim()).join(", ");
  const inWords = rows.map((name, row) => `${name}: ${figuresOf(row)}`).join("; ");
  const height = rows.length * (series.length * BAR_PX + ROW_GAP_PX) + ROW_GAP_PX;
  return (
    <figure class="series-chart bar-chart">
      <figcaption>
        <h3>{title}</h3>
        {aside}
        {series.length > 1 && <Legend entries={series.map(({ color, label }) => [color, label])} />}
      </figcaption>
      <div class="series-plot" style={{ height }}>
        <ChartCanvas
          label={`${title}. ${inWords}`}
          data={JSON.stringify([rows, series])}
          configure={(color) => configure(props, color)}
        />
      </div>
    </figure>
  );
}
