// Counted events and the metrics that are worked out from them; see docs/openapi/counters.yaml.
import type { SeriesAxis } from "./series";
import type { ValueSource } from "./types";

export interface Outcome {
  /** Null unless the state is "ok". */
  value: number | null;
  state: "ok" | "undefined" | "unavailable";
  source: ValueSource;
  note: string | null;
}

export interface MetricDefinition {
  name: string;
  category: string;
  label: string;
  /** "share", "ratio", "count", "ns", "bytes", or words to put after the number. */
  unit: string;
  formula: string;
  meaning: string | null;
  better: "lower" | "higher" | null;
  /** From this value on it deserves a look. */
  high: number | null;
}

export interface ExecutionSpread {
  mean: number;
  least: number;
  most: number;
  deviation: number;
}

export interface CountedMetric extends MetricDefinition, Outcome {
  events: { name: string; value: number | null }[];
  spread: ExecutionSpread | null;
}

export interface MetricCategory {
  name: string;
  label: string;
  meaning: string | null;
  metrics: CountedMetric[];
}

export interface CountedEvent extends Outcome {
  name: string;
  meaning: string | null;
  unit: string;
  /** The share of the time in which it had a counter. */
  coverage: number | null;
  chosen: boolean;
  can_sample: boolean;
  has_samples: boolean;
  spread: ExecutionSpread | null;
}

export interface ByName<Value> {
  metrics: Record<string, Value>;
  events: Record<string, Value>;
}

export interface CountedExecution extends ByName<number | null> {
  execution: number;
  elapsed_ns: number | null;
}

export interface CountedThread extends ByName<number | null> {
  thread_id: number;
  thread: string;
  tid: number;
  process: string;
  pid: number;
  execution: number;
}

export interface Counters {
  simulated: boolean;
  cpu: string | null;
  sets: string[];
  region: string | null;
  regions: string[];
  elapsed_ns: number | null;
  categories: MetricCategory[];
  events: CountedEvent[];
  executions: CountedExecution[];
  thread_count: number;
  threads: CountedThread[];
  /** Plain counts are for each second. */
  over_time: (SeriesAxis & ByName<(number | null)[]>) | null;
}

export interface ComparedMetric extends MetricDefinition {
  category_label: string;
  source: ValueSource;
  note: string | null;
  baseline: number | null;
  candidate: number | null;
  noise: number | null;
  significant: boolean;
}
