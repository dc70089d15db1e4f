// A task's runs over time, in words.
import type { NodeName } from "../api/nodes";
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
import { runStatus } from "./run_status";

const TIME_LABELS: Record<string, string> = {
  elapsed: "Elapsed",
  "user-time": "User time",
  "system-time": "System time",
};
const NOTE_WIDTH = 60;
const NOTE_LINES = 3;

export function figureLabel(name: string): string {
  return TIME_LABELS[name] ?? metricLabel(name);
}

/** "1.20 s ± 30.0 ms". */
export function formatSpread(value: number | null, spread: number | null, unit: string): string {
  const text = formatValue(value, unit);
  return value === null || spread === null ? text : `${text} ± ${formatValue(spread, unit)}`;
}

/** For each point, the nearest earlier one of the same node that has a value. */
export function previousPoints(points: TrendPoint[]): (TrendPoint | undefined)[] {
  const latest = new Map<number | undefined, TrendPoint>();
  return points.map((point) => {
    const previous = latest.get(point.run.node?.id);
    if (point.value !== null) latest.set(point.run.node?.id, point);
    return previous;
  });
}

/** The nodes of a trend's runs, each of which gets a line. Null stands for uploads. */
export function trendNodes(points: TrendPoint[]): (NodeName | null)[] {
  const nodes = new Map(points.map(({ run }) => [run.node?.id ?? 0, run.node ?? null]));
  return [...nodes].sort(([a], [b]) => a - b).map(([, node]) => node);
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
      run.node?.name,
      formatDate(run.started_at ?? run.created_at),
    ),
    value === null ? (reason ?? runStatus(run).label) : figure,
    change && `${change} from run ${previous?.run.number}`,
    ...noteLines(run.tags.join(", ")),
    ...noteLines(run.note),
  ].filter(Boolean);
}
