import type { ChartConfiguration, ChartDataset } from "chart.js";
import type { VNode } from "preact";
import type { Timeline } from "../../api/types";
import { ChartCanvas, Legend, type Palette } from "../../components/chart";
import { Panel } from "../../components/panel";
import { formatCount, formatTime, NS_PER_S } from "../../logic/format";

/** A bucket is a level step, so the last one needs a point at its end too. */
function series(label: string, busy: number[], stepS: number, color: string): ChartDataset<"line"> {
  return {
    label,
    data: [...busy, ...busy.slice(-1)].map((y, index) => ({ x: index * stepS, y })),
    backgroundColor: color,
    borderWidth: 0,
    pointRadius: 0,
    pointHoverRadius: 0,
    stepped: true,
    fill: "stack",
  };
}

function areaChart(timeline: Timeline, color: Palette): ChartConfiguration<"line"> {
  const stepS = (timeline.bucket_ns ?? 0) / NS_PER_S;
  const endS = timeline.user.length * stepS;
  const ticks = { color: color("muted"), font: { size: 11 } };
  const timeTick = (seconds: number): string =>
    endS < 1 ? `${formatCount(seconds * 1000)} ms` : `${formatCount(seconds)} s`;
  return {
    type: "line",
    data: {
      datasets: [
        series("User", timeline.user, stepS, color("user")),
        series("Kernel", timeline.kernel, stepS, color("kernel")),
      ],
    },
    options: {
      interaction: { mode: "index", intersect: false },
      plugins: {
        tooltip: {
          callbacks: {
            title: ([item]) => `At ${formatTime((item?.parsed.x ?? 0) * NS_PER_S)}`,
            label: (item) => ` ${item.dataset.label}: ${item.parsed.y?.toFixed(2)} CPUs`,
          },
        },
      },
      scales: {
        x: {
          type: "linear",
          max: endS,
          grid: { display: false },
          border: { color: color("border") },
          ticks: {
            ...ticks,
            maxTicksLimit: 8,
            maxRotation: 0,
            includeBounds: false,
            callback: (value) => timeTick(Number(value)),
          },
        },
        y: {
          stacked: true,
          min: 0,
          suggestedMax: 1,
          title: { ...ticks, display: true, text: "CPUs busy" },
          grid: { color: color("border") },
          border: { display: false },
          ticks: { ...ticks, maxTicksLimit: 5 },
        },
      },
    },
  };
}

export function CpuChart({ timeline }: { timeline: Timeline | null }): VNode | null {
  if (!timeline?.user.length) return null;
  return (
    <Panel
      title="CPU over time"
      aside={
        <Legend
          entries={[
            ["user", "User"],
            ["kernel", "Kernel"],
          ]}
        />
      }
    >
      <div class="cpu-chart">
        <ChartCanvas
          label="CPUs busy over time, in user and kernel mode"
          data={timeline}
          configure={(color) => areaChart(timeline, color)}
        />
      </div>
    </Panel>
  );
}
