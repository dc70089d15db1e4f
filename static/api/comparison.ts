// The JSON of `compare`, as docs/comparing.md describes it.

import type { ComparedMetric } from "./counters";
import type { ComparedRegion } from "./regions";
import type { ComparedSystems } from "./system";
import type { Metric, Summary, ValueSource } from "./types";

export type Side = "baseline" | "candidate";
export type Scale = "execution" | "share" | "second" | "work";
export type Verdict = "faster" | "slower" | "within-noise" | "not-comparable" | "different";

export interface ComparedCosts {
  baseline: number;
  candidate: number;
  baseline_total: number;
  candidate_total: number;
}

export interface ComparedRow extends ComparedCosts {
  id: number;
  function: string;
  signature: string | null;
  module: string | null;
  file: string | null;
  line: number | null;
  noise: number | null;
  significant: boolean;
  total_noise: number | null;
  total_significant: boolean;
  status: "both" | "new" | "vanished" | "rare" | "moved" | "unmatched";
  baseline_id: number | null;
  candidate_id: number | null;
}

interface ComparedValue {
  name: string;
  label: string;
  unit: string | null;
  source: ValueSource;
  baseline: number | null;
  candidate: number | null;
  noise: number | null;
}

export interface Measure extends ComparedValue {
  scale: Scale;
  baseline_values: number[];
  candidate_values: number[];
}

export interface ComparedCounter extends ComparedValue {
  note: string | null;
  significant: boolean;
}

export interface ComparedReason {
  reason: string;
  baseline: number;
  candidate: number;
  noise: number | null;
  significant: boolean;
}

export interface Difference {
  kind: "setting" | "machine" | "binary";
  name: string;
  label: string;
  baseline: string | null;
  candidate: string | null;
}

export interface ComparedFinding {
  kind: string;
  title: string;
  state: "gone" | "new" | "remains";
  text: string;
}

export interface Comparison {
  verdict: Verdict;
  text: string;
  reasons: string[];
  notes: string[];
  change: number | null;
  noise: number | null;
  confidence: number;
  noise_source: "repeats" | "one-side" | "sampling" | "assumed" | "time" | null;
  measure: Measure;
  measures: string[];
  executions: Record<Side, number>;
  work: Record<Side, number | null> & { unit: string | null };
  differences: Difference[];
  findings: ComparedFinding[];
  counters: ComparedCounter[];
  counter_metrics: ComparedMetric[];
  counter_scale: Scale;
  metric: Metric;
  scale: Scale;
  scales: Scale[];
  baseline_total: number;
  candidate_total: number;
  baseline: Summary;
  candidate: Summary;
  /** The marked region that all but `regions` is of. */
  region: string | null;
  regions: ComparedRegion[];
  /** These two are null unless both runs are weighed by waits. */
  wait_reasons: ComparedReason[] | null;
  idle: (Record<Side, number> & { included: boolean }) | null;
  row_count: number;
  counts: Record<"significant" | "total_significant" | "new" | "vanished", number>;
  rows: ComparedRow[];
  /** Only if both are system runs. */
  system?: ComparedSystems;
}
