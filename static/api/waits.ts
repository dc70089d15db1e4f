// The JSON of `waits`, as docs/results.md describes it.
import type { ThreadFacts } from "./explore";
import type { Metric } from "./types";

/** The idle waits that the rest of a selection takes. */
export interface Idle {
  total: number;
  /** Whether the answer counts them. */
  included: boolean;
}

export interface WaitFigures {
  total: number;
  /** How many, in whole or in part. */
  waits: number;
  mean_ns: number | null;
  longest_ns: number | null;
}

/** A line of the program's own code that waited. */
export interface WaitSite extends WaitFigures {
  function_id: number;
  function: string;
  signature: string | null;
  module: string | null;
  file: string | null;
  line: number | null;
  reason: string | null;
  /** If all of its waits were in one. */
  syscall: string | null;
}

export interface WaitGroup extends WaitFigures {
  reason?: string | null;
  lock?: string;
  syscall?: string;
  idle_ns: number;
  threads: number;
  sites: WaitSite[];
  site_count: number;
}

export interface ThreadTimes {
  lifetime_ns: number;
  running_ns: number;
  runnable_ns: number;
  blocked_ns: number;
  /** Its records were lost. */
  unknown_ns: number;
  /** A part of `blocked_ns`. */
  idle_ns: number;
  /** Waits for a CPU. */
  delays: number;
  mean_delay_ns: number | null;
  longest_delay_ns: number | null;
}

export interface WaitingThread extends ThreadFacts, ThreadTimes {
  total: number;
  waits: number;
  /** The parts of `total`. */
  reasons: Record<string, number>;
}

export interface Waits {
  metric: Metric;
  total: number;
  idle: Idle | null;
  waits: number;
  /** Of all threads together. Null in a run without waits. */
  states: ThreadTimes | null;
  reasons: WaitGroup[];
  locks: WaitGroup[];
  lock_count: number;
  syscalls: WaitGroup[];
  syscall_count: number;
  sites: WaitSite[];
  site_count: number;
  threads: WaitingThread[];
  thread_count: number;
}
