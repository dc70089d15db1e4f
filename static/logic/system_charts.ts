// Which of a system run's figures the page shows, and how.
import type { SeriesAxis } from "../api/series";
import type { Aspect, ResourceName } from "../api/system";
import { formatDifference } from "./format";
import type { Values } from "./series";

export const RESOURCES: ResourceName[] = ["cpu", "memory", "disk", "network"];
export const ASPECTS: Aspect[] = ["use", "saturation", "errors"];

export interface ChartPlan {
  title: string;
  /** Figures of one unit. */
  lines: [figure: string, label: string, color: string][];
  isStacked?: boolean;
  /** Next to nothing must look like it. */
  atLeast: number;
}

interface ResourcePlan {
  /** For all of its devices together. */
  whole: string;
  headline: Record<Aspect, string[]>;
  charts: ChartPlan[];
  /** The columns of its table of devices. */
  deviceFigures: string[];
}

const [FIRST, SECOND, THIRD, ALARM] = ["accent", "heat", "kernel", "danger"];
const MIB = 2 ** 20;

const PRESSURE: ChartPlan = {
  title: "Pressure",
  lines: [
    ["pressure", "Some waited", FIRST],
    ["full-pressure", "All waited", SECOND],
  ],
  atLeast: 0.1,
};

// biome-ignore format: a line for each chart's figures
export const PLANS: Record<ResourceName, ResourcePlan> = {
  cpu: {
    whole: "All CPUs",
    headline: { use: ["busy", "switches"], saturation: ["runnable", "pressure", "steal"], errors: [] },
    charts: [
      { title: "Use", isStacked: true, atLeast: 1, lines: [
        ["user", "User", "user"], ["system", "System", "kernel"], ["interrupt", "IRQ", "better"],
        ["steal", "Steal", ALARM], ["iowait", "I/O", "soft"]] },
      { title: "Run queue", atLeast: 4, lines: [
        ["runnable", "Runnable", FIRST], ["load", "Load", SECOND]] },
      { ...PRESSURE, lines: PRESSURE.lines.slice(0, 1) },
      { title: "Events", atLeast: 100, lines: [
        ["switches", "Switches", FIRST], ["interrupts", "Interrupts", SECOND], ["forks", "Forks", THIRD]] },
    ],
    deviceFigures: [],
  },
  memory: {
    whole: "",
    headline: { use: ["used-share", "used"], saturation: ["pressure", "major-faults"], errors: ["oom-kills"] },
    charts: [
      { title: "Use", isStacked: true, atLeast: MIB, lines: [
        ["used", "In use", "user"], ["available", "Available", "soft"]] },
      { title: "Page faults", atLeast: 100, lines: [["faults", "All", FIRST], ["major-faults", "Major", SECOND]] },
      PRESSURE,
      { title: "Swapping", atLeast: MIB, lines: [["swap-in", "In", FIRST], ["swap-out", "Out", SECOND]] },
    ],
    deviceFigures: [],
  },
  disk: {
    whole: "All disks",
    headline: { use: ["busy", "read-bytes", "write-bytes"], saturation: ["queue", "pressure"], errors: ["errors"] },
    charts: [
      { title: "Use", isStacked: true, atLeast: 1, lines: [["busy", "Busy", "user"]] },
      { title: "Throughput", atLeast: MIB, lines: [["read-bytes", "Read", FIRST], ["write-bytes", "Written", SECOND]] },
      { title: "Requests", atLeast: 10, lines: [
        ["reads", "Reads", FIRST], ["writes", "Writes", SECOND], ["flushes", "Flushes", THIRD]] },
      { title: "Time for a request", atLeast: 1e5, lines: [["read-wait", "Read", FIRST], ["write-wait", "Write", SECOND]] },
      { title: "Queue", atLeast: 1, lines: [["queue", "Requests", FIRST], ["blocked", "Blocked threads", SECOND]] },
      PRESSURE,
      { title: "Errors", atLeast: 1, lines: [["errors", "Failed commands", ALARM]] },
    ],
    deviceFigures: ["busy", "reads", "writes", "read-bytes", "write-bytes", "read-wait", "write-wait", "queue"],
  },
  network: {
    whole: "All interfaces",
    headline: { use: ["received-bytes", "sent-bytes"], saturation: ["drops", "retransmits"], errors: ["errors"] },
    charts: [
      { title: "Throughput", atLeast: 1024, lines: [["received-bytes", "Received", FIRST], ["sent-bytes", "Sent", SECOND]] },
      { title: "Packets", atLeast: 10, lines: [["received-packets", "Received", FIRST], ["sent-packets", "Sent", SECOND]] },
      { title: "Losses", atLeast: 1, lines: [
        ["drops", "Drops", FIRST], ["retransmits", "Retransmits", SECOND], ["listen-drops", "Connections", THIRD]] },
      { title: "Errors", atLeast: 1, lines: [
        ["errors", "Interface", ALARM], ["tcp-errors", "TCP", FIRST], ["udp-errors", "UDP", THIRD]] },
    ],
    deviceFigures: ["received-bytes", "sent-bytes", "received-packets", "sent-packets", "busy", "drops", "errors"],
  },
};

/** The least height of a chart that has this figure. */
export function leastHeight(resource: ResourceName, figure: string): number {
  const plan = PLANS[resource].charts.find(({ lines }) => lines.some(([name]) => name === figure));
  return plan?.atLeast ?? 0;
}

/** Empty for what would read as nothing. */
export function differenceText(change: number, unit: string): string {
  const least = unit === "share" ? 0.0005 : 0.005;
  return Math.abs(change) < least ? "" : formatDifference(change, unit);
}

/** The finer buckets of two runs, over the longer time. */
export function commonAxis(one: SeriesAxis, other: SeriesAxis): SeriesAxis {
  const duration_ns = Math.max(one.duration_ns, other.duration_ns);
  const finest = Math.min(one.bucket_ns ?? Infinity, other.bucket_ns ?? Infinity);
  const MOST_BUCKETS = 400;
  const bucket_ns = finest < Infinity ? Math.max(finest, duration_ns / MOST_BUCKETS) : null;
  return { duration_ns, bucket_ns };
}

/** A run's values in other buckets. Past its end there are none. */
export function resample(values: Values, from: SeriesAxis, to: SeriesAxis): Values {
  const [width, ownWidth] = [to.bucket_ns, from.bucket_ns];
  if (!width || !ownWidth) return [];
  const length = Math.max(1, Math.round(to.duration_ns / width));
  return Array.from({ length }, (_, index) => {
    const middle = (index + 0.5) * width;
    if (index > 0 && middle > from.duration_ns) return null;
    return values[Math.min(values.length - 1, Math.floor(middle / ownWidth))] ?? null;
  });
}

/** A CSS gradient with a band for each bucket, as strong as its share of `full`. */
export function heatGradient(values: Values, full: number): string {
  const LEVELS = 20;
  const strengths = values.map((value) =>
    full > 0 ? Math.round(Math.min(1, Math.max(0, (value ?? 0) / full)) * LEVELS) : 0,
  );
  const stops = strengths.flatMap((strength, index) => {
    if (strength === strengths[index + 1]) return [];
    const color = `color-mix(in srgb, var(--heat) ${(100 * strength) / LEVELS}%, var(--sunken))`;
    return [`${color} 0 ${((100 * (index + 1)) / values.length).toFixed(1)}%`];
  });
  return stops.length ? `linear-gradient(90deg, ${stops.join(", ")})` : "none";
}
