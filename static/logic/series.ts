// Series as the lines of a chart.

import type { Series, SeriesAxis, SeriesSet } from "../api/series";
import { formatBytes, formatCount, formatShare, formatTime, formatValue, NS_PER_S } from "./format";

export type Values = (number | null)[];

export interface Line {
  label: string;
  /** The name of a colour in theme.css. */
  color: string;
  values: Values;
  /** For the other of two runs, or for a limit. It is never stacked. */
  isDashed?: boolean;
}

/** What a chart's values are. A share is from 0 to 1, and "ns" is a length of time. */
export type ChartUnit = "number" | "share" | "bytes" | "bytes/s" | "count/s" | "ns";

export function findSeries(set: SeriesSet, name: string, subject?: string): Series | undefined {
  return set.series.find((each) => each.name === name && each.subject === (subject ?? null));
}

/** Time for each second becomes a number of CPUs or threads, and thousandths become ones. */
export function plainValue({ unit, kind }: Series, value: number | null): number | null {
  if (value === null) return null;
  if (unit === "milli") return value / 1000;
  return unit === "ns" && kind === "amount" ? value / NS_PER_S : value;
}

export function plainValues(series: Series | undefined): Values {
  return series?.values.map((value) => plainValue(series, value)) ?? [];
}

/** A bucket is unknown only where all are. */
export function sumValues(all: Values[]): Values {
  const sums: Values = [];
  for (const values of all) {
    values.forEach((value, index) => {
      sums[index] = value === null ? (sums[index] ?? null) : (sums[index] ?? 0) + value;
    });
  }
  return sums;
}

export function formatChartValue(value: number | null, unit: ChartUnit): string {
  if (value === null || unit === "number") return formatCount(value);
  if (unit === "share") return formatShare(value).replace(".0%", "%");
  if (unit === "ns") return formatTime(value);
  const size = unit === "count/s" ? formatValue(value, null) : formatBytes(value);
  return unit === "bytes" ? size : `${size}/s`;
}

/** The points of a stepped line, in seconds. A known bucket keeps its level to its far edge. */
export function stepPoints(axis: SeriesAxis, values: Values): { x: number; y: number | null }[] {
  const edge = (index: number): number =>
    (index < values.length ? index * (axis.bucket_ns ?? 0) : axis.duration_ns) / NS_PER_S;
  return values.flatMap((y, index) => [
    { x: edge(index), y },
    { x: edge(index + 1), y },
  ]);
}

/** An axis may end a little below the peak, and a line above it would not be seen at all. */
export function cappedValues(values: Values, max: number): Values {
  return values.map((value) => (value === null ? null : Math.min(value, max)));
}

/** The top of an axis and the step of its ticks: round numbers, also in KiB and MiB. */
export function valueScale(peak: number, unit: ChartUnit): { max: number; step: number } {
  if (!(peak > 0)) return { max: 1, step: 1 };
  const power = unit.startsWith("bytes") ? Math.max(0, Math.floor(Math.log2(peak) / 10)) : 0;
  const base = 1024 ** power;
  // A reading's rounding must not double the axis.
  const least = (peak * 0.97) / base / 4;
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = ([1, 2.5, 5].find((each) => each * decade >= least) ?? 10) * decade * base;
  return { max: Math.ceil((peak * 0.97) / step) * step, step };
}
