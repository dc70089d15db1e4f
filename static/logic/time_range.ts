// Stretches of a run's time: in the URL, on an axis, and under the pointer.
import { type ParamChanges, type Params, parseId } from "./route";

export interface TimeRange {
  from: number;
  to: number;
}

/** Nothing is sampled more finely, so zooming stops here. */
const SHORTEST_NS = 10_000;
const UNITS = [
  [1e9, "s"],
  [1e6, "ms"],
  [1e3, "µs"],
] as const;

export function lengthOf(range: TimeRange): number {
  return range.to - range.from;
}

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(value, most));
}

/** The range that filters the views, or null. An open end is the run's. */
export function selectedRange(params: Params, durationNs: number): TimeRange | null {
  const from = parseId(params.from_ns);
  const to = parseId(params.to_ns);
  if (from === null && to === null) return null;
  return { from: from ?? 0, to: to ?? Math.max(durationNs, from ?? 0) };
}

/** An end that reaches the run's is left open, so that it takes in the last sample. */
export function rangeParams(range: TimeRange | null, durationNs: number): ParamChanges {
  return {
    from_ns: range && range.from > 0 ? range.from : null,
    to_ns: range && range.to < durationNs ? range.to : null,
  };
}

/** What the timeline is zoomed to, from `window=FROM-TO`; null for the whole run. */
export function parseWindow(text: string | undefined): TimeRange | null {
  const [from = null, to = null] = (text ?? "").split("-").map(parseId);
  return from !== null && to !== null && from < to ? { from, to } : null;
}

/** The `window` that shows a range, moved into the run if need be. */
export function windowParam(range: TimeRange, durationNs: number): string | null {
  const length = Math.max(SHORTEST_NS, Math.round(lengthOf(range)));
  if (length >= durationNs) return null;
  const from = Math.round(clamp(range.from, 0, durationNs - length));
  return `${from}-${from + length}`;
}

/** The range `factor` times as long, in which `pivot` keeps its place. */
export function scaleRange(range: TimeRange, factor: number, pivot: number): TimeRange {
  return { from: pivot - (pivot - range.from) * factor, to: pivot + (range.to - pivot) * factor };
}

/** Moves a range without changing its length, as far as `bounds` allow. */
export function shiftRange(range: TimeRange, by: number, bounds: TimeRange): TimeRange {
  const from = Math.max(bounds.from, Math.min(range.from + by, bounds.to - lengthOf(range)));
  return { from, to: from + lengthOf(range) };
}

export function rangeBetween(one: number, other: number): TimeRange {
  return { from: Math.min(one, other), to: Math.max(one, other) };
}

/** The smallest of 1, 2, 5, 10, 20... that is at least `value`. */
export function roundStep(value: number): number {
  const decade = 10 ** Math.floor(Math.log10(Math.max(1, value)));
  return decade * ([1, 2, 5].find((factor) => decade * factor >= value) ?? 10);
}

/** A power of ten that is a pixel or two wide. Times that the user picks are its multiples. */
function grainOf(shown: TimeRange): number {
  return 10 ** Math.floor(Math.log10(Math.max(1, lengthOf(shown) / 400)));
}

/** The round time at a fraction of the timeline's width. Its two ends are exact. */
export function timeAt(fraction: number, shown: TimeRange): number {
  if (fraction <= 0) return shown.from;
  if (fraction >= 1) return shown.to;
  const grain = grainOf(shown);
  const time = Math.round((shown.from + fraction * lengthOf(shown)) / grain) * grain;
  return clamp(time, shown.from, shown.to);
}

export function fractionAt(time: number, shown: TimeRange): number {
  return (time - shown.from) / lengthOf(shown);
}

/** A moment, to the nearest `step`, in the unit that suits the time `latest`. */
function formatMoment(ns: number, step: number, latest: number = ns): string {
  const [factor, unit] = UNITS.find(([size]) => latest >= size) ?? [1, "ns"];
  const digits = clamp(Math.ceil(Math.log10(factor / step) - 1e-9), 0, 9);
  return `${(ns / factor).toFixed(digits)} ${unit}`;
}

/** A power of ten no finer than it takes to tell `precision`, or to write the times exactly. */
function stepFor(times: number[], precision: number): number {
  let step = 10 ** Math.floor(Math.log10(Math.max(1, precision)));
  while (step < Math.max(...times) && times.every((time) => time % (step * 10) === 0)) step *= 10;
  return step;
}

/** A moment to about five digits, without zeros at the end. */
export function formatInstant(ns: number): string {
  return formatMoment(ns, stepFor([ns], ns / 1e4));
}

/** Both ends, with the digits that it takes to tell the length to one of `parts` parts. */
export function formatRange({ from, to }: TimeRange, parts = 100): string {
  const step = stepFor([from, to], (to - from) / parts);
  return `${formatMoment(from, step, to).split(" ")[0]}–${formatMoment(to, step)}`;
}

export interface Tick {
  time: number;
  label: string;
}

/** Round times within `shown`, at most about `count` of them. */
export function ticksOf(shown: TimeRange, count: number): Tick[] {
  const step = roundStep(lengthOf(shown) / Math.max(1, count));
  const ticks: Tick[] = [];
  for (let time = Math.ceil(shown.from / step) * step; time < shown.to; time += step) {
    ticks.push({ time, label: time === 0 ? "0" : formatMoment(time, step, shown.to) });
  }
  return ticks;
}

/**
 * The range after an arrow key: moved by a step, or with `edge`, that end alone. Without a range,
 * the key makes one at the side that it leads away from.
 */
export function nudgeRange(
  range: TimeRange | null,
  direction: 1 | -1,
  shown: TimeRange,
  run: TimeRange,
  edge?: keyof TimeRange,
): TimeRange {
  const step = roundStep(lengthOf(shown) / 100);
  if (!range) {
    const [from, to] = direction > 0 ? [0, 0.1] : [0.9, 1];
    return { from: timeAt(from, shown), to: timeAt(to, shown) };
  }
  if (!edge) return shiftRange(range, direction * step, run);
  const moved = { ...range, [edge]: clamp(range[edge] + direction * step, run.from, run.to) };
  return lengthOf(moved) > 0 ? moved : range;
}
