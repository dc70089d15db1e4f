// The answer of `runs/ID/series`; see docs/results.md.

import type { ValueSource } from "./types";

/** An amount's `mean`, `peak` and `values` are for each second. Null is not known. */
export interface Series {
  name: string;
  subject: string | null;
  unit: string;
  kind: "amount" | "level";
  source: ValueSource;
  note: string | null;
  total: number | null;
  mean: number | null;
  peak: number | null;
  covered_ns: number;
  values: (number | null)[];
}

/** Buckets are equally wide, but for the last, which runs to the end. */
export interface SeriesAxis {
  duration_ns: number;
  bucket_ns: number | null;
}

export interface SeriesSet extends SeriesAxis {
  execution_starts_ns: number[];
  series: Series[];
}
