// The JSON of `regions`, as docs/regions.md describes it.
import type { ThreadFacts } from "./explore";
import type { Figure } from "./run_types";
import type { Problem, ValueSource } from "./types";

export interface Sourced {
  source: ValueSource;
  /** Why it was not measured. */
  note: string | null;
}

export interface RegionPart extends Sourced {
  /** `running`, `memory-stall`, or a reason for waiting. */
  name: string;
  ns: number | null;
  share: number | null;
}

export interface RegionTimes extends Sourced {
  calls: number;
  recursive_calls: number;
  /** Those whose beginning or end was not seen. */
  cut_calls: number;
  wall_ns: number | null;
  per_call_ns: number | null;
  parts: RegionPart[];
}

export interface Region extends RegionTimes {
  name: string;
  parent: string | null;
  depth: number;
  /** Of the elapsed time. Null if the wall time is a sum of threads. */
  share: number | null;
  /** The most in one execution. */
  thread_count: number;
  longest_thread_ns: number;
}

export interface RegionFigure extends Sourced {
  name: string;
  /** Only a metric has these two. */
  label?: string;
  formula?: string;
  value: number | null;
  unit: string;
}

export interface DetailedRegion extends Region {
  counters: RegionFigure[];
  metrics: RegionFigure[];
  threads: (ThreadFacts & RegionTimes)[];
  thread_rows: number;
  repeats: Figure | null;
}

export interface Regions<Row = Region> {
  regions: Row[];
  region_count: number;
  executions: number;
  problems: Problem[];
}

export type RegionHalf = Pick<
  Region,
  "calls" | "cut_calls" | "per_call_ns" | "thread_count" | "parts"
>;

export interface ComparedRegion {
  name: string;
  depth: number;
  baseline: number | null;
  candidate: number | null;
  noise: number | null;
  significant: boolean;
  estimated: boolean;
  /** Null in a run that lacks the region. */
  baseline_details: RegionHalf | null;
  candidate_details: RegionHalf | null;
}
