import type { Scale } from "./comparison";
import type { FunctionRow, Metric } from "./types";

interface Described {
  function: string;
  signature: string | null;
  module: string | null;
  file: string | null;
  line: number | null;
  kernel: boolean;
}

interface Shape {
  parent: number[];
  function: number[];
  inlined: number[];
  omitted: number[];
}

export interface RunTree {
  metric: Metric;
  total: number;
  matched: number | null;
  root: number;
  functions: (Described & { function_id: number; matches: boolean })[];
  nodes: Shape & Record<"self" | "total", number[]>;
}

export interface ComparedFunction extends Described {
  id: number;
  baseline_id: number | null;
  candidate_id: number | null;
  matches: boolean;
}

export interface ComparedTree {
  metric: Metric;
  scale: Scale;
  baseline_samples: number;
  candidate_samples: number;
  /** Of the difference in all samples; null if the runs are not comparable. */
  noise: number | null;
  baseline_matched: number | null;
  candidate_matched: number | null;
  root: number;
  functions: ComparedFunction[];
  nodes: Shape & Record<`${"baseline" | "candidate"}_${"self" | "total"}`, number[]>;
}

export type TreeAnswer = RunTree | ComparedTree;

export interface Call extends Described {
  function_id: number;
  total: number;
  inlined: boolean;
}

export interface Calls {
  metric: Metric;
  total: number;
  function: FunctionRow;
  callers: Call[];
  callees: Call[];
  caller_count: number;
  callee_count: number;
}
