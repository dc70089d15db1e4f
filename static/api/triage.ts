// Where a run's time went, and its verdict; see docs/triage.md.

import type { FindingLink } from "./findings";
import type { Spec, ValueSource } from "./types";

export interface TimePart {
  name: string;
  label: string;
  ns: number;
  share: number;
  source: ValueSource;
}

export interface NextAnalysis {
  analysis: string;
  label: string;
  /** The fields of the task that differ. */
  changes: Spec;
  command: string | null;
}

export interface Triage {
  kind: string;
  /** False if the text says why there is none. */
  verdict: boolean;
  reason: string | null;
  title: string;
  /** Starts with the title. */
  text: string;
  share: number | null;
  evidence: string[];
  advice: string | null;
  link: FindingLink | null;
  basis: "elapsed" | "cpus";
  total_ns: number | null;
  parts: TimePart[];
  next: NextAnalysis | null;
}
