// From a timeline's answer to the rows that are drawn.
import type { ThreadFacts, ThreadTimeline, Track } from "../api/explore";
import { joinFacts, plural } from "./format";
import { weighsWaits } from "./metrics";
import { byStackingOrder, IDLE } from "./reasons";
import type { TimeRange } from "./time_range";
import type { Part } from "./wait_rows";

/** In a shorter bar, one sample more or less makes a steady thread look like a comb. */
const SAMPLES_PER_BAR = 5;

export type TrackOrder = "cost" | "start";

export interface TrackRow extends Track {
  /** Null for a row of many threads. */
  threadId: number | null;
  name: string;
  /** Tells threads of one name apart. */
  detail: string;
  description: string;
  /** The value that fills the row's height. */
  ceiling: number;
  /** The states that it shows in place of its values, from the bottom up. */
  layers?: [state: string, values: number[]][];
}

export interface Tracks {
  all: TrackRow;
  threads: TrackRow[];
  /** What the bars cover. */
  covered: TimeRange;
  barNs: number;
  /** Whether a value divided by its time is a number of busy CPUs. */
  countsCpus: boolean;
}

export function threadName(thread: Partial<ThreadFacts>): string {
  return thread.thread || thread.process || (thread.tid == null ? "[no thread]" : "[unnamed]");
}

export function describeThread(thread: Partial<ThreadFacts>, isRepeated: boolean): string {
  const process = [thread.process, thread.pid].filter(Boolean).join(" ");
  return joinFacts(
    thread.tid != null && `thread ${thread.tid}`,
    process && `process ${process}`,
    isRepeated && `execution ${thread.execution}`,
  );
}

/** Adds up each `count` neighbours. */
function merge(values: number[], count: number): number[] {
  const merged = new Array<number>(Math.ceil(values.length / count)).fill(0);
  values.forEach((value, index) => {
    const bar = Math.floor(index / count);
    merged[bar] = (merged[bar] ?? 0) + value;
  });
  return merged;
}

function peakOf(tracks: Track[]): number {
  return tracks.reduce((peak, track) => Math.max(peak, ...track.values), 0);
}

/**
 * A thread's row is full while it lives. A row of many is full at the most that are not idle at
 * once, so that a large pool does not flatten the rest.
 */
function inStates(row: TrackRow, { states }: Track, barNs: number): TrackRow {
  if (!states) return row;
  const layers = Object.entries(states).sort(([a], [b]) => byStackingOrder(a, b));
  const busy = row.values.map((_, index) =>
    layers.reduce(
      (sum, [state, values]) => sum + (state === IDLE.name ? 0 : (values[index] ?? 0)),
      0,
    ),
  );
  return { ...row, layers, ceiling: row.threadId === null ? Math.max(barNs, ...busy) : barNs };
}

/** The time in each state within one bar, the longest first. */
export function statesAt({ layers = [] }: TrackRow, bar: number): Part[] {
  return layers
    .map(([name, values]): Part => [name, values[bar] ?? 0])
    .filter(([, ns]) => ns > 0)
    .sort(([, a], [, b]) => b - a);
}

const UNSEEN_RIPPLE = 0.025;

function bucketsPerBar({ metric, metrics, bucket_ns }: ThreadTimeline): number {
  const whole = metrics.find(({ name }) => name === metric.name);
  if (metric.name !== "cpu-time" || !whole?.samples) return 1;
  const periodNs = whole.total / whole.samples;
  const periods = bucket_ns / periodNs;
  const least = Math.max(1, Math.round(SAMPLES_PER_BAR / periods));
  // Bars of four and a half periods would make a comb of a steady load.
  const ripple = (count: number): number =>
    Math.abs(count * periods - Math.round(count * periods)) / (count * periods);
  const counts = Array.from({ length: least + 1 }, (_, more) => least + more);
  return counts.find((count) => ripple(count) < UNSEEN_RIPPLE) ?? least;
}

function inOrder<Thread extends Track>(threads: Thread[], order: TrackOrder): Thread[] {
  const rank = (thread: Thread): number =>
    order === "cost" ? -thread.total : thread.values.findIndex(Boolean) >>> 0;
  return [...threads].sort((a, b) => rank(a) - rank(b));
}

/** `isOneExecution` says that the answer does not lay executions over each other. */
export function layTracks(
  timeline: ThreadTimeline,
  order: TrackOrder,
  isOneExecution: boolean,
): Tracks {
  const count = bucketsPerBar(timeline);
  const barNs = count * timeline.bucket_ns;
  const isCpuTime = timeline.metric.name === "cpu-time";
  const withStates = (row: TrackRow, track: Track): TrackRow =>
    weighsWaits(timeline.metric.name) ? inStates(row, track, barNs) : row;
  const inBars = ({ total, values, marked }: Track): Track => ({
    total,
    values: merge(values, count),
    marked: marked && merge(marked, count),
  });
  const crowd = (track: Track, name: string, description: string): TrackRow => {
    const bars = inBars(track);
    const peak = peakOf([bars]);
    const ceiling = isCpuTime ? Math.max(1, Math.ceil(peak / barNs - 0.3)) * barNs : peak;
    return withStates({ ...bars, threadId: null, name, detail: "", description, ceiling }, track);
  };

  // The order comes from the buckets, which are finer than the bars.
  const listed = inOrder(timeline.threads, order).map((thread) => ({
    ...thread,
    ...inBars(thread),
  }));
  // A thread keeps one CPU busy at most. More than that in a bar is a sample's rounding.
  const ceiling = Math.min(peakOf(listed), isCpuTime ? barNs : Number.POSITIVE_INFINITY);
  const threads = listed.map(
    (thread): TrackRow =>
      withStates(
        {
          ...thread,
          threadId: thread.thread_id,
          name: threadName(thread),
          detail: [!isOneExecution && `#${thread.execution}`, thread.tid].filter(Boolean).join(" "),
          description: describeThread(thread, timeline.executions > 1),
          ceiling,
        },
        thread,
      ),
  );
  if (timeline.others) {
    const name = plural(timeline.thread_count - listed.length, "more thread");
    threads.push(
      crowd(timeline.others, name, isCpuTime ? "the least busy, together" : "the rest, together"),
    );
  }
  const sum = isOneExecution ? "" : `${plural(timeline.executions, "execution")} added up`;
  return {
    all: crowd(
      timeline.all,
      timeline.thread_count > 1 ? `All ${plural(timeline.thread_count, "thread")}` : "All threads",
      sum,
    ),
    threads,
    covered: { from: timeline.from_ns, to: timeline.to_ns },
    barNs,
    countsCpus: isCpuTime,
  };
}

/** The part of a row that is under the selected function, or null if there is none. */
export function markedShare({ marked, values }: Track): number | null {
  const sum = (list: number[]): number => list.reduce((all, value) => all + value, 0);
  return marked?.some(Boolean) ? sum(marked) / sum(values) : null;
}

/** The time that a bar stands for. The last one may be short. */
export function barRange({ covered, barNs }: Tracks, index: number): TimeRange {
  const from = covered.from + index * barNs;
  return { from, to: Math.min(from + barNs, covered.to) };
}

export function barAt({ covered, barNs, all }: Tracks, time: number): number {
  return Math.max(0, Math.min(Math.floor((time - covered.from) / barNs), all.values.length - 1));
}

/** How much of its row's height a value fills. A short bar is judged by its own time. */
export function barHeight(tracks: Tracks, row: TrackRow, index: number, value: number): number {
  const { from, to } = barRange(tracks, index);
  const full = (row.ceiling * (to - from)) / tracks.barNs;
  return value > 0 ? Math.min(1, value / full) : 0;
}
