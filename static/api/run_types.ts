// Repeats, work counts and trends; see docs/api.md and docs/results.md.
import type { Ending, Run } from "./types";
import type { LabelChoice } from "./uploads";

export interface Work {
  count: number;
  unit: string;
}

export interface Measure {
  name: string;
  unit: string;
}

/** A time, a metric or a counter over a run's executions. */
export interface Figure extends Measure {
  kind: "time" | "metric" | "counter";
  source: string;
  /** How many executions the mean and the spread are of. */
  count: number;
  mean: number;
  deviation: number | null;
  /** Half the width of the mean's confidence interval. */
  noise: number | null;
  minimum: number;
  maximum: number;
  values: (number | null)[];
}

export interface Repeats {
  planned: number;
  finished: number;
  executions: { ending: Ending; status: number | null; text: string; finished: boolean }[];
  figures: Figure[];
}

export type TrendScale = "execution" | "second" | "work";

export interface TrendPoint {
  run: Run;
  value: number | null;
  /** Half the width of the confidence interval. */
  noise: number | null;
  executions: number | null;
  source: string | null;
  processor: string | null;
  /** Why it has no value. */
  reason: string | null;
}

export interface Trend {
  metric: Measure;
  metrics: Measure[];
  scale: TrendScale;
  confidence: number;
  points: TrendPoint[];
  labels: LabelChoice[];
  total: number;
  /** How many points have yet to be worked out. */
  pending: number;
}
