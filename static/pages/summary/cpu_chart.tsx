import type { ChartConfiguration, ChartDataset } from "chart.js";
import type { VNode } from "preact";
import type { Summary, Timeline } from "../../api/types";
import { ChartCanvas, Legend, type Palette } from "../../components/chart";
import { Panel } from "../../components/panel";
import { capitalize, formatCount, formatTime, NS_PER_S } from "../../logic/format";

type Mode = "user" | "kernel";

const MODES: Mode[] = ["user", "kernel"];

function series(
  label: string,
  busy: number[],
  edgesS: number[],
  color: string,
): ChartDataset<"line"> {
  return {
    label,
    data: edgesS.map((x, index) => ({ x, y: busy[index] ?? busy.at(-1) ?? 0 })),
    backgroundColor: color,
    borderWidth: 0,
    pointRadius: 0,
    pointHoverRadius: 0,
    stepped: true,
    // Filling down to the series below would cut across its steps, and show time that is not there.
    fill: "origin",
  };
}

/** Whole CPUs, so that the axis of a live run holds still. A sample's rounding does not count. */
function cpusToShow({ user, kernel }: Timeline): number {
  const peak = Math.max(...user.map((busy, index) => busy + (kernel[index] ?? 0)));
  return Math.max(1, Math.ceil(peak - 0.05));
}

function areaChart(
  timeline: Timeline,
  modes: Mode[],
  elapsedNs: number,
  color: Palette,
): ChartConfiguration<"line"> {
  // A bucket is a level step from one edge to the next. The last one runs to the end of the run.
  const stepS = (timeline.bucket_ns ?? 0) / NS_PER_S;
  const endS = elapsedNs / NS_PER_S || timeline.user.length * stepS;
  const edgesS = [...timeline.user.map((_, index) => index * stepS), endS];
  const ticks = { color: color("muted"), font: { size: 11 } };
  const timeTick = (seconds: number): string =>
    endS < 1 ? `${formatCount(seconds * 1000)} ms` : `${formatCount(seconds)} s`;
  return {
    type: "line",
    data: {
      datasets: modes.map((mode) => series(capitalize(mode), timeline[mode], edgesS, color(mode))),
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
          max: cpusToShow(timeline),
          title: { ...ticks, display: true, text: "CPUs busy" },
          grid: { color: color("border") },
          border: { display: false },
          ticks: { ...ticks, maxTicksLimit: 5 },
        },
      },
    },
  };
}

export function CpuChart({ summary }: { summary: Summary }): VNode | null {
  const { timeline, execution } = summary;
  if (!timeline?.user.length) return null;

  // A mode that was not sampled is not known to be idle, so it is left out.
  const only = MODES.find((mode) => mode === summary.recording?.range);
  const modes = only ? [only] : MODES;
  return (
    <Panel
      title={summary.repeats ? "CPU, one execution after another" : "CPU over time"}
      aside={<Legend entries={modes.map((mode) => [mode, capitalize(mode)])} />}
    >
      <div class="cpu-chart">
        <ChartCanvas
          label="CPUs busy over time"
          data={timeline}
          configure={(color) => areaChart(timeline, modes, execution?.elapsed_ns ?? 0, color)}
        />
      </div>
    </Panel>
  );
}
