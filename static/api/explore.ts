// What the timeline and the grouped table get from the API.
import type { Column, HasValues } from "./columns";
import type { FunctionRow, Metric, Report } from "./types";
import type { Idle } from "./waits";

export interface Track {
  total: number;
  values: number[];
  /** The part of each value that is under the selected function. */
  marked: number[] | null;
  /** In a wait run: the time in each state, for each bucket. */
  states?: Record<string, number[]> | null;
}

export interface ThreadFacts {
  thread_id: number | null;
  thread: string | null;
  process: string | null;
  pid: number | null;
  tid: number | null;
  execution: number | null;
}

export interface ThreadTimeline {
  metric: Metric;
  total: number;
  samples: number;
  idle: Idle | null;
  /** Of the whole run. */
  metrics: (Metric & { total: number; samples: number })[];
  /** Those that the parameters name. */
  functions: { function_id: number; function: string }[];
  /** Null if samples have no times. */
  duration_ns: number | null;
  executions: number;
  from_ns: number;
  to_ns: number;
  bucket_ns: number;
  all: Track;
  others: Track | null;
  thread_count: number;
  threads: (ThreadFacts & Track)[];
}

/** A row of any grouping. What the grouping does not tell apart is null or absent. */
export interface GroupRow
  extends Omit<FunctionRow, "function" | "function_id">,
    HasValues,
    Partial<ThreadFacts> {
  function: string | null;
  function_id: number | null;
  cpu?: number | null;
  reason?: string | null;
  syscall?: string | null;
  lock?: string | null;
  /** Selects the samples that are this row's self cost. */
  within: string;
}

export interface GroupReport extends Pick<Report, "metric" | "total" | "samples" | "row_count"> {
  columns: Column[];
  rows: GroupRow[];
}
