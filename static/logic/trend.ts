// A task's runs over time, in words.
import type { Trend, TrendPoint } from "../api/run_types";
import {
  formatChange,
  formatCount,
  formatDate,
  formatValue,
  joinFacts,
  metricLabel,
  plural,
} from "./format";
import { shortValue } from "./labels";
import { compareNames } from "./nodes";
import { runStatus } from "./run_status";

const TIME_LABELS: Record<string, string> = {
  elapsed: "Elapsed",
  "user-time": "User time",
  "system-time": "System time",
};
const SYSTEM_LABELS: Record<string, string> = {
  "cpu.busy": "CPUs busy",
  "cpu.pressure": "CPU pressure",
  "cpu.steal": "CPU steal",
  "cpu.switches": "Context switches",
  "memory.used": "Memory in use",
  "memory.pressure": "Memory pressure",
  "disk.busy": "Busiest disk",
  "disk.read-bytes": "Read from disks",
  "disk.write-bytes": "Written to disks",
  "disk.pressure": "I/O pressure",
  "network.received-bytes": "Network, received",
  "network.sent-bytes": "Network, sent",
  "network.retransmits": "TCP retransmits",
};
const NOTE_WIDTH = 60;
const NOTE_LINES = 3;
const BRANCH_LINES = 4;

/** Whether it is a mean of a system run, which no scale divides. */
export function isOfMachine(name: string): boolean {
  return name in SYSTEM_LABELS;
}

export function figureLabel(name: string): string {
  return TIME_LABELS[name] ?? SYSTEM_LABELS[name] ?? metricLabel(name);
}

/** "1.20 s ± 30.0 ms". */
export function formatSpread(value: number | null, spread: number | null, unit: string): string {
  const text = formatValue(value, unit);
  return value === null || spread === null ? text : `${text} ± ${formatValue(spread, unit)}`;
}

/** An upload has no node, but its label may say where it ran. */
function nodeOf({ run }: TrendPoint): string {
  return run.node?.name ?? run.labels.node ?? "";
}

function machineOf(point: TrendPoint): string {
  return `${nodeOf(point)}\n${point.processor}`;
}

function branchOf({ run }: TrendPoint): string {
  return run.labels.branch ?? "";
}

/** Runs of different nodes, processors or branches are never one line. */
function lineOf(point: TrendPoint): string {
  return `${machineOf(point)}\n${branchOf(point)}`;
}

/** For each point, the nearest earlier one of its line that has a value. */
export function previousPoints(points: TrendPoint[]): (TrendPoint | undefined)[] {
  const latest = new Map<string, TrendPoint>();
  return points.map((point) => {
    const previous = latest.get(lineOf(point));
    if (point.value !== null) latest.set(lineOf(point), point);
    return previous;
  });
}

export interface TrendLine {
  label: string;
  has: (point: TrendPoint) => boolean;
  /** Its points are of several branches, and so are not joined. */
  isScattered?: boolean;
}

/** Those with the most runs first. */
function branchesOf(points: TrendPoint[]): string[] {
  const counts = new Map<string, number>();
  for (const branch of points.map(branchOf)) counts.set(branch, (counts.get(branch) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]).map(([branch]) => branch);
}

/**
 * A line for each machine and main branch that has a value, and one of dots for the other
 * branches. A node's processor is named if it has had several.
 */
export function trendLines(points: TrendPoint[]): TrendLine[] {
  const valued = points.filter(({ value }) => value !== null);
  const branches = branchesOf(valued);
  const rankOf = (point: TrendPoint): number => branches.indexOf(branchOf(point));
  const isMain = (point: TrendPoint): boolean => rankOf(point) < BRANCH_LINES;
  const examples = [...new Map(valued.filter(isMain).map((each) => [lineOf(each), each])).values()];
  const lines = examples
    .sort((a, b) => compareNames(nodeOf(a), nodeOf(b)) || rankOf(a) - rankOf(b))
    .map((example): TrendLine => {
      const node = nodeOf(example);
      const hasTwin = examples.some(
        (other) => machineOf(other) !== machineOf(example) && nodeOf(other) === node,
      );
      return {
        label: joinFacts(
          branches.length > 1 && (branchOf(example) || "No branch"),
          node,
          (hasTwin || (!node && branches.length < 2)) && (example.processor ?? "Unknown machine"),
        ),
        has: (point) => lineOf(point) === lineOf(example),
      };
    });
  const others: TrendLine = {
    label: "Other branches",
    has: (point) => !isMain(point),
    isScattered: true,
  };
  return branches.length > BRANCH_LINES ? [...lines, others] : lines;
}

export function changeText(point: TrendPoint, previous: TrendPoint | undefined): string {
  if (point.value === null || !previous?.value) return "";
  return formatChange(point.value / previous.value - 1);
}

/** A canvas neither wraps nor shortens text. */
export function noteLines(note: string | null): string[] {
  const lines =
    (note ?? "").match(new RegExp(`\\S.{0,${NOTE_WIDTH - 1}}(?!\\S)|\\S{${NOTE_WIDTH}}`, "gu")) ??
    [];
  return lines.length > NOTE_LINES ? [...lines.slice(0, NOTE_LINES), "…"] : lines;
}

/** What a point says on hover: a title, and then its lines. */
export function pointLines({ metric, points }: Trend, index: number): string[] {
  const point = points[index];
  if (!point) return [];
  const { run, value, noise, executions, source, reason } = point;
  const previous = previousPoints(points)[index];
  const change = changeText(point, previous);
  const figure = joinFacts(
    formatSpread(value, noise, metric.unit),
    source !== "measured" && source,
    (executions ?? 0) > 1 && `mean of ${plural(executions ?? 0, "execution")}`,
  );
  return [
    joinFacts(
      `Run ${formatCount(run.number)}`,
      nodeOf(point) || point.processor,
      formatDate(run.started_at ?? run.created_at),
    ),
    value === null ? (reason ?? runStatus(run).label) : figure,
    change && `${change} from run ${previous?.run.number}`,
    ...Object.entries(run.labels).map(
      ([key, text]) => noteLines(`${key}: ${shortValue(text)}`)[0] ?? "",
    ),
    ...noteLines(run.tags.join(", ")),
    ...noteLines(run.note),
  ].filter(Boolean);
}
