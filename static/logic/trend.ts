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

/** Runs of different nodes or processors are never one series. */
function lineOf({ run, processor }: TrendPoint): string {
  return `${run.node?.id} ${processor}`;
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
}

/** A line for each machine that has a value. A node's processor is named if it has had several. */
export function trendLines(points: TrendPoint[]): TrendLine[] {
  const valued = points.filter(({ value }) => value !== null);
  const examples = [...new Map(valued.map((point) => [lineOf(point), point])).values()];
  const nodeOf = ({ run }: TrendPoint): number => run.node?.id ?? 0;
  return examples
    .sort((a, b) => nodeOf(a) - nodeOf(b))
    .map((example) => {
      const { run, processor } = example;
      const hasTwin = examples.some(
        (other) => other !== example && nodeOf(other) === nodeOf(example),
      );
      return {
        label: joinFacts(
          run.node?.name,
          (hasTwin || !run.node) && (processor ?? "Unknown machine"),
        ),
        has: (point) => lineOf(point) === lineOf(example),
      };
    });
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
      run.node?.name ?? point.processor,
      formatDate(run.started_at ?? run.created_at),
    ),
    value === null ? (reason ?? runStatus(run).label) : figure,
    change && `${change} from run ${previous?.run.number}`,
    ...noteLines(run.tags.join(", ")),
    ...noteLines(run.note),
  ].filter(Boolean);
}
