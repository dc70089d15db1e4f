// The summary's charts, and the ways to its next analysis.

import type { ThreadTimeline } from "../api/explore";
import type { Series, SeriesAxis, SeriesSet } from "../api/series";
import type { NextAnalysis } from "../api/triage";
import type { Run, Summary, Task, User } from "../api/types";
import { watchesMachine } from "./analyses";
import { formatBytes, formatValue, joinFacts } from "./format";
import { weighsWaits } from "./metrics";
import { byStackingOrder, IDLE, RUNNING, reasonOf } from "./reasons";
import { href } from "./route";
import { type ChartUnit, findSeries, type Line, plainValues } from "./series";
import { fieldText, launchObstacle } from "./task_form";

export const TRIAGE_SERIES = "target.,machine.";

const BLOCKED_SERIES = ["target.blocked-time", "target.stalled-time"];
const FEWEST_BUCKETS = 8;

const PART_COLORS: Record<string, string> = {
  user: "user",
  kernel: "kernel",
  "run-queue": "reason-cpu",
  throttled: "heat",
  stolen: "reason-blocked",
  blocked: "reason-unknown",
  unknown: "soft",
};

function reasonColor(name: string): string {
  return reasonOf(name).variable.slice("--".length);
}

/** The theme's colour for a part of the time. */
export function partColor(name: string): string {
  return PART_COLORS[name] ?? reasonColor(name);
}

export interface TriageChart {
  title: string;
  axis: SeriesAxis;
  lines: Line[];
  unit: ChartUnit;
  isStacked?: boolean;
  atLeast: number;
  total?: string;
  isEstimated?: boolean;
  /** Why it is estimated or unavailable. */
  note?: string;
}

type LinePlan = [name: string, label: string, color: string, isDashed?: boolean];

interface ChartPlan extends Pick<TriageChart, "title" | "unit" | "isStacked" | "atLeast"> {
  lines: LinePlan[];
}

const CPU_PLAN: ChartPlan = {
  title: "CPUs busy",
  unit: "number",
  isStacked: true,
  atLeast: 1,
  lines: [
    ["target.user-time", "User", "user"],
    ["target.system-time", "Kernel", "kernel"],
  ],
};

const WAITING_PLAN: ChartPlan = { ...CPU_PLAN, title: "Threads waiting", lines: [] };

const MORE_PLANS: ChartPlan[] = [
  {
    title: "Storage",
    unit: "bytes/s",
    atLeast: 2 ** 20,
    lines: [
      ["target.read-bytes", "Read", "user"],
      ["target.write-bytes", "Written", "reason-disk"],
    ],
  },
  {
    title: "Page faults",
    unit: "count/s",
    atLeast: 100,
    lines: [
      ["target.minor-faults", "Minor", "user"],
      ["target.major-faults", "Major", "heat"],
    ],
  },
  {
    title: "Context switches",
    unit: "count/s",
    atLeast: 100,
    lines: [
      ["target.voluntary-switches", "Blocked", "user"],
      ["target.involuntary-switches", "Preempted", "reason-cpu"],
    ],
  },
  {
    title: "Memory",
    unit: "bytes",
    atLeast: 2 ** 20,
    lines: [
      ["target.resident-bytes", "Resident", "user"],
      ["target.swapped-bytes", "Swapped", "heat"],
      ["target.memory-limit-bytes", "Limit", "muted", true],
    ],
  },
  {
    title: "The machine's CPUs",
    unit: "number",
    isStacked: true,
    atLeast: 1,
    lines: [
      ["machine.user-time", "User", "user"],
      ["machine.system-time", "Kernel", "kernel"],
      ["machine.steal-time", "Stolen", partColor("stolen")],
    ],
  },
  { title: "Load average", unit: "number", atLeast: 1, lines: [["machine.load", "1 min", "user"]] },
  {
    title: "CPU quota",
    unit: "number",
    isStacked: true,
    atLeast: 1,
    lines: [
      ["target.throttled-time", "Throttled", partColor("throttled")],
      ["target.cpu-quota", "Quota", "muted", true],
    ],
  },
];

function totalText([first, ...rest]: Series[]): string | undefined {
  if (!first || first.name.startsWith("machine.")) return undefined;
  if (first.kind === "level") return first.peak ? `peak ${formatBytes(first.peak)}` : undefined;
  // Such a sum may be too low, and the counters have it right.
  if (first.total === null || first.source !== "measured") return undefined;
  const total = rest.reduce((sum, each) => sum + (each.total ?? 0), first.total);
  return `${formatValue(total, first.unit)} in all`;
}

function chartOf(set: SeriesSet, plan: ChartPlan, found: [Series, Line][]): TriageChart {
  const all = found.map(([series]) => series);
  return {
    ...plan,
    axis: set,
    lines: found.map(([, line]) => line),
    total: totalText(all),
    isEstimated: all.some(({ source }) => source === "estimated"),
    note: joinFacts(...new Set(all.map(({ note }) => note))) || undefined,
  };
}

/** A memory limit far above the use would flatten the chart. */
function isInReach(set: SeriesSet, { name, peak }: Series): boolean {
  const used = findSeries(set, "target.resident-bytes")?.peak ?? 0;
  return name !== "target.memory-limit-bytes" || (peak ?? 0) <= 8 * used;
}

function plannedChart(set: SeriesSet, plan: ChartPlan): TriageChart[] {
  const found = plan.lines.flatMap(([name, label, color, isDashed]): [Series, Line][] => {
    const series = findSeries(set, name);
    if (!series || !isInReach(set, series)) return [];
    return [[series, { label, color, isDashed, values: plainValues(series) }]];
  });
  return found.length > 0 ? [chartOf(set, plan, found)] : [];
}

/** Idle threads are left out, but a program that stalls has at least one thread waiting. */
function blockedLines(set: SeriesSet): [Series, Line][] {
  const byReason = new Map<string, [Series, Line]>();
  for (const series of set.series) {
    if (!BLOCKED_SERIES.includes(series.name) || !series.total) continue;
    const reason = series.subject ?? "unknown";
    const other = byReason.get(reason)?.[1].values ?? [];
    const values = plainValues(series).map((value, index) =>
      value === null ? (other[index] ?? null) : Math.max(value, other[index] ?? 0),
    );
    const line = { label: reasonOf(reason).label, color: reasonColor(reason), values };
    byReason.set(reason, [series, line]);
  }
  return [...byReason].sort(([a], [b]) => byStackingOrder(a, b)).map(([, found]) => found);
}

function waitingChart(set: SeriesSet): TriageChart[] {
  const queue = findSeries(set, "target.run-queue-time");
  const found = blockedLines(set);
  const line = {
    label: reasonOf("cpu").label,
    color: reasonColor("cpu"),
    values: plainValues(queue),
  };
  if (queue) found.unshift([queue, line]);
  return found.length > 0 ? [{ ...chartOf(set, WAITING_PLAN, found), total: undefined }] : [];
}

/** The same from a wait run's own measurements, so that it agrees with the run's other views. */
function measuredWaitingChart({ all, bucket_ns, to_ns }: ThreadTimeline): TriageChart[] {
  const threadsIn = (ns: number, index: number, times: number[]): number =>
    ns / (index < times.length - 1 ? bucket_ns : to_ns - index * bucket_ns);
  const lines = Object.entries(all.states ?? {})
    .filter(([state]) => state !== RUNNING.name && state !== IDLE.name)
    .sort(([a], [b]) => byStackingOrder(a, b))
    .map(([state, times]) => ({
      label: reasonOf(state).label,
      color: reasonColor(state),
      values: times.map(threadsIn),
    }));
  const axis = { duration_ns: to_ns, bucket_ns };
  return lines.length > 0 ? [{ ...WAITING_PLAN, axis, lines }] : [];
}

/** A mode that was not sampled is not known to be idle. */
function sampledCpuChart({ timeline, execution, recording }: Summary): TriageChart[] {
  if (!timeline?.user.length) return [];
  const lines = [
    { label: "User", color: "user", values: timeline.user },
    { label: "Kernel", color: "kernel", values: timeline.kernel },
  ];
  const sampled = lines.filter(({ color }) => color === recording?.range);
  const duration_ns = execution?.elapsed_ns || timeline.user.length * (timeline.bucket_ns ?? 0);
  const axis = { duration_ns, bucket_ns: timeline.bucket_ns };
  return [{ ...CPU_PLAN, axis, lines: sampled.length > 0 ? sampled : lines }];
}

/** The charts beside the top functions. In a short run, samples show more than readings. */
export function mainCharts(
  summary: Summary,
  set: SeriesSet,
  states?: ThreadTimeline,
): TriageChart[] {
  const read = plannedChart(set, CPU_PLAN);
  const sampled = sampledCpuChart(summary);
  const buckets = read[0]?.lines[0]?.values.length ?? 0;
  // A wait run's samples also hold CPU time that was measured, but not when it was spent.
  const isTimed = !weighsWaits(summary.metric.name);
  const isFiner = isTimed && sampled[0]?.lines.length === 2 && buckets < FEWEST_BUCKETS;
  const waiting = states ? measuredWaitingChart(states) : waitingChart(set);
  return [...(isFiner || read.length === 0 ? sampled : read), ...waiting];
}

export function moreCharts(set: SeriesSet): TriageChart[] {
  return MORE_PLANS.flatMap((plan) => plannedChart(set, plan));
}

/**
 * How this user gets the next analysis. Another user's task would act with this user's rights, and
 * may lack its environment, so it goes through the form.
 */
export function nextStep(
  next: Pick<NextAnalysis, "analysis" | "command">,
  { run, task }: { run: Run; task: Task },
  { user, viewedRuns }: { user: User; viewedRuns: number },
): "command" | "start" | "form" | "ask-admin" | "none" {
  if (viewedRuns > 0 || run.node === null) return next.command ? "command" : "none";
  if (launchObstacle(user) !== null) return "none";
  if (watchesMachine(next.analysis) && user.role !== "admin") return "ask-admin";
  return task.owner === user.name ? "start" : "form";
}

export function nextFormHref({ changes }: NextAnalysis, { task, node }: Run): string {
  const asked = Object.entries(changes).map(([field, value]) => [field, fieldText(value)]);
  const clear = Object.keys(changes)
    .filter((field) => changes[field] === null)
    .join();
  return href("tasks/new", { from: task, node: node?.id, ...Object.fromEntries(asked), clear });
}
