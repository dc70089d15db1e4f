// The JSON of docs/api.md. Dates are Unix milliseconds; a value that is not known is null.

import type { NodeAccount } from "./accounts";
import type { Column, HasValues, SampledEvent } from "./columns";
import type { Finding } from "./findings";
import type { NodeName } from "./nodes";
import type { Region } from "./regions";
import type { Schedule } from "./routine";
import type { Repeats, Work } from "./run_types";
import type { Triage } from "./triage";
import type { Labels, Upload } from "./uploads";
import type { Idle } from "./waits";

export interface Problem {
  kind: string;
  message: string;
  remedy: string | null;
  command?: string | null;
  field?: string | null;
}

export interface Health {
  version: string;
  needs_setup: boolean;
  /** Whether this is `perfboard view`. */
  view?: boolean;
}

export interface User {
  id: number;
  name: string;
  role: "viewer" | "member" | "admin";
  accounts: NodeAccount[];
}

export interface Session {
  user: User;
  csrf_token: string | null;
  device_key?: string;
  /** Under `perfboard view`: how many files it shows, and what stands in for a cookie. */
  viewed_runs?: number;
  token?: string;
}

export type RunState = "queued" | "running" | "done" | "stopped" | "failed";
export type Ending =
  | "none"
  | "exited"
  | "signalled"
  | "duration"
  | "stopped"
  | "size-limit"
  | "imported"
  | "target-gone"
  | "while-done";
export type TargetKind = "launch" | "attach" | "system";

export interface Run {
  id: number;
  task: number;
  name: string;
  number: number;
  state: RunState;
  created_at: number;
  started_at: number | null;
  finished_at: number | null;
  can_manage: boolean;
  has_data: boolean;
  phase: "starting" | "delay" | "recording" | "finishing" | "unreachable" | null;
  /** Null for an upload. */
  node: NodeName | null;
  /** Runs that were asked for together share it. */
  round: number;
  due_at: number | null;
  elapsed_s: number | null;
  duration_s: number | null;
  samples: number | null;
  ending: Ending | null;
  status: number | null;
  error: Problem | null;
  repeat: number;
  finished_executions: number | null;
  execution_elapsed_s: number | null;
  is_pinned: boolean;
  /** Of its file. Null under `perfboard view`. */
  size_bytes: number | null;
  note: string | null;
  tags: string[];
  labels: Labels;
  upload: Upload | null;
  series: string | null;
  work: Work | null;
}

export type SpecValue =
  string | number | boolean | string[] | number[] | Record<string, string> | null;
export type Spec = Record<string, SpecValue | undefined>;

/** Where a run is, and how it fares. */
export type RunOutline = Pick<
  Run,
  | "id"
  | "number"
  | "node"
  | "created_at"
  | "due_at"
  | "state"
  | "phase"
  | "has_data"
  | "ending"
  | "status"
> &
  Partial<Pick<Run, "elapsed_s">>;

export interface Task {
  id: number;
  name: string;
  target: string;
  owner: string;
  created_at: number;
  can_manage: boolean;
  state: RunState;
  runs: number[];
  latest_run: Run;
  /** Its latest round: a run on each node. */
  latest_runs: RunOutline[];
  run_count: number;
  nodes: NodeName[];
  is_upload: boolean;
  /** Of all its runs. */
  tags: string[];
  project: string | null;
  pinned_runs: number;
  schedule: Schedule | null;
  spec: Spec;
  history?: Run[];
}

export interface TaskPage {
  tasks: Task[];
  total: number;
}

export interface Choice {
  value: string;
  label: string;
}

export interface TaskOption {
  field: string;
  kind: string;
  label: string;
  help: string;
  targets: TargetKind[];
  analyses: string[];
  advanced: boolean;
  initial: SpecValue;
  choices?: (Choice & { help: string | null })[];
}

export interface Process {
  pid: number;
  user: string | null;
  name: string;
  command: string | null;
  /** By its node's clock. */
  started_at: number | null;
  cpu_s: number | null;
  /** CPUs busy just now. */
  cpu_share: number | null;
  memory_bytes: number | null;
  threads: number;
  container: string | null;
  container_id: string | null;
  unit: string | null;
}

export interface ProcessList {
  processes: Process[];
  can_sample_system: boolean;
}

export interface Check {
  name: string;
  status: "ok" | "limited" | "unavailable";
  detail: string | null;
  remedy: string | null;
  command: string | null;
}

export interface Doctor {
  machine: Machine | null;
  checks: Check[];
  account: string | null;
  can_sample: boolean;
  problems: Problem[];
}

export interface Output {
  head: string;
  tail: string;
  total_bytes: number;
  dropped_bytes: number;
}

export type ValueSource = "measured" | "estimated" | "simulated" | "unavailable";

export interface Metric {
  name: string;
  unit: string;
  source: ValueSource;
}

export interface FunctionRow {
  function: string;
  function_id: number;
  signature: string | null;
  inlined: boolean;
  module: string | null;
  file: string | null;
  line: number | null;
  self: number;
  total: number;
  samples: number;
}

export interface Quality {
  lost_samples: number | null;
  complete_stacks: number | null;
  named_samples: number | null;
  throttles?: number | null;
  sampled_ns?: number | null;
  accounted_ns?: number | null;
  steal_share?: number | null;
  modules_without_debug_info?: { module: string; share: number }[] | null;
  recorder_cpu_ns?: number | null;
  recorder_peak_bytes?: number | null;
  events?: SampledEvent[];
  problems: Problem[];
}

export interface Counter {
  name: string;
  value: number | null;
  unit: string | null;
  source: ValueSource;
  note: string | null;
}

interface Totals {
  metric: Metric;
  metrics: (Metric & { total: number; samples: number })[];
  idle: Idle | null;
  total: number;
  samples: number;
  quality: Quality;
  counters: Counter[];
}

export interface Report extends Totals {
  row_count: number;
  rows: FunctionRow[];
}

export interface Machine {
  hostname?: string;
  os?: string;
  kernel?: string;
  arch?: string;
  cpu_model?: string;
  cpus?: number;
  memory_bytes?: number;
  virtual?: boolean;
}

export interface Recording {
  target?: TargetKind;
  event?: string;
  frequency_hz?: number;
  call_stack?: string;
  range?: string;
  account?: string;
  /** The simulator and its model, if the run was simulated. */
  simulator?: string;
  /** The format that it came in, if another tool recorded it. */
  imported?: string;
  default_metric?: string;
  /** Whether each of its samples is a sum of many. */
  summed?: boolean;
  skipped_records?: number;
}

export interface Execution {
  elapsed_ns: number | null;
  user_ns: number | null;
  system_ns: number | null;
  ending: Ending;
  status: number | null;
  text: string;
}

export interface Timeline {
  bucket_ns: number | null;
  user: number[];
  kernel: number[];
}

export interface Summary extends Totals {
  run: { name?: string; target?: string; started_at?: number } | null;
  task: Spec | null;
  machine: Machine | null;
  recording: Recording | null;
  execution: Execution | null;
  /** Null unless the run was repeated. */
  repeats: Repeats | null;
  ipc: number | null;
  processes: number | null;
  threads: number | null;
  findings: Finding[];
  triage?: Triage | null;
  /** The longest. A comparison's summaries have none. */
  regions?: Region[];
  region_count?: number;
  /** Only an import has these. */
  labels?: { key: string; value_count: number; values: { value: string; total: number }[] }[];
  top_functions: FunctionRow[];
  timeline: Timeline | null;
}

export interface LineCost extends HasValues {
  line: number;
  self: number;
  total: number;
}

export interface SourceFile {
  path: string;
  found_path: string | null;
  status: "found" | "newer" | "missing" | "ambiguous" | "too-large";
  text: string | null;
  self: number;
  total: number;
  hottest_line: number | null;
  lines: LineCost[];
}

export interface Source {
  function: FunctionRow;
  metric: Metric;
  total: number;
  /** Whether samples lie on the very instruction that caused them. */
  exact: boolean;
  skid_corrected: boolean;
  columns: Column[];
  self_without_line: number;
  files: SourceFile[];
  problems: Problem[];
}
