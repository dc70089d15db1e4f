// The columns of a run with several events; see docs/results.md.
import type { ValueSource } from "./types";

export interface Cell {
  /** Null if a ratio is withheld or undefined. */
  value: number | null;
  /** Of an event. */
  samples?: number;
  /** Of a ratio. */
  state?: "exact" | "sampled" | "rough" | "withheld" | "undefined";
  margin?: number | null;
}

export interface Column {
  name: string;
  kind: "event" | "ratio";
  label: string;
  unit: string;
  source: ValueSource;
  meaning: string | null;
  formula: string | null;
  /** The names of the columns that a ratio is made of. */
  events: string[];
  shown: boolean;
  total: Cell;
}

/** A row, a line or an instruction. A column of which it has no samples is absent. */
export interface HasValues {
  values?: Record<string, Cell>;
}

export interface SampledEvent {
  name: string;
  range: string | null;
  takes_each: boolean;
  exact: boolean;
  coverage: number;
  counted: number;
  sampled: number;
  estimated: number;
  lost_samples: number;
  throttles: number;
}
