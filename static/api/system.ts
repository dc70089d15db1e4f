// The results of a system run, and of a comparison of two; see docs/system.md.
import type { Side } from "./comparison";
import type { SeriesAxis } from "./series";
import type { ValueSource } from "./types";

export type ResourceName = "cpu" | "memory" | "disk" | "network";
export type Aspect = "use" | "saturation" | "errors";

export interface FigureType {
  name: string;
  label: string;
  aspect: Aspect;
  unit: "share" | "number" | "ns" | "bytes" | "bytes/s" | "count/s";
  /** The column of a familiar tool. */
  like: string | null;
}

interface MeanAndPeak {
  mean: number | null;
  peak: number | null;
}

export interface FigureCourse extends MeanAndPeak {
  source: ValueSource;
  /** Whose it is, if it is of a single device. */
  device: string | null;
  values: (number | null)[];
}

export interface SystemFigure extends FigureType, FigureCourse {
  total: number | null;
  note: string | null;
}

export interface Device {
  name: string;
  in_total: boolean;
  figures: Record<string, MeanAndPeak>;
  /** The share of each bucket that it was busy; for an interface, bytes a second. */
  activity: (number | null)[];
}

export interface SystemResource {
  label: string;
  device: string | null;
  figures: Record<string, SystemFigure>;
  devices: Device[];
}

export interface ConfigurationTable {
  name: string;
  title: string;
  is_list: boolean;
  labels: string[];
  rows: (string | null)[][];
}

export interface System extends SeriesAxis, Record<ResourceName, SystemResource> {
  configuration_tables: ConfigurationTable[];
}

export type ProcessFigure =
  | "cpu_share"
  | "system_share"
  | "runnable_share"
  | "resident_bytes"
  | "read_bytes_per_s"
  | "write_bytes_per_s"
  | "minor_faults_per_s"
  | "major_faults_per_s"
  | "voluntary_switches_per_s"
  | "involuntary_switches_per_s";

export interface ProcessUse extends Record<ProcessFigure, number | null> {
  name: string;
  process: string;
  pid: number;
  tid: number | null;
  execution: number;
  account: string;
  ended: boolean;
  kernel: boolean;
  threads: number;
}

export interface ProcessUses {
  by: "process" | "thread";
  row_count: number;
  rows: ProcessUse[];
}

export interface ComparedFigure extends FigureType, Record<Side, FigureCourse> {
  noise: number | null;
  significant: boolean;
}

export interface ComparedResource {
  label: string;
  figures: Record<string, ComparedFigure>;
}

export interface Namesakes {
  count: number;
  cpu_share: number | null;
  resident_bytes: number | null;
  read_bytes_per_s: number | null;
  write_bytes_per_s: number | null;
}

export interface ComparedProcess extends Record<Side, Namesakes | null> {
  name: string;
}

export interface ComparedSystems
  extends Record<Side, SeriesAxis>,
    Record<ResourceName, ComparedResource> {
  processes: { row_count: number; rows: ComparedProcess[] };
}
