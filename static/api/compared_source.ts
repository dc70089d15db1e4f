// The JSON of `compare/source`, as docs/comparing.md describes it.
import type { ComparedCosts, Scale } from "./comparison";
import type { Metric, Problem, SourceFile } from "./types";

export interface ComparedFunction {
  id: number;
  function_id: number;
  function: string;
  signature: string | null;
  module: string | null;
  self: number;
  total: number;
  self_without_line: number;
  skid_corrected: boolean;
  problems: Problem[];
}

export type RowKind = "same" | "spaced" | "edited" | "replaced" | "removed" | "added" | "unknown";

export interface DiffBlock {
  kind: RowKind;
  row: number;
  count: number;
  baseline_line: number | null;
  candidate_line: number | null;
}

export interface ComparedLine extends ComparedCosts {
  row: number;
  baseline_line: number | null;
  candidate_line: number | null;
  noise: number;
  total_noise: number;
}

export interface FileVersion extends Pick<SourceFile, "path" | "status" | "text"> {
  /** Its place among the files of the run's own source. */
  index: number | null;
  self: number;
  total: number;
}

export interface ComparedFile {
  baseline: FileVersion | null;
  candidate: FileVersion | null;
  aligned_by: "text" | "rough-text" | "number" | null;
  same_text: boolean;
  moved: boolean;
  blocks: DiffBlock[];
  lines: ComparedLine[];
}

export interface ComparedSource {
  metric: Metric;
  scale: Scale;
  baseline: ComparedFunction | null;
  candidate: ComparedFunction | null;
  files: ComparedFile[];
}
