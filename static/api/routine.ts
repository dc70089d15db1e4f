// The JSON of docs/routine.md.
import type { NodeName } from "./nodes";
import type { Problem, RunOutline, Spec } from "./types";

/** In a filter, this stands for the tasks that are in no project. */
export const NO_PROJECT = "-";

export interface Project {
  id: number;
  name: string;
  owner: string | null;
  created_at: number;
  tasks: number;
  can_manage: boolean;
}

export interface ProjectList {
  projects: Project[];
}

export interface Template {
  id: number;
  name: string;
  target: string;
  owner: string;
  changed_at: number;
  changed_by: string;
  can_manage: boolean;
  project: string | null;
  nodes: NodeName[];
  spec: Spec;
}

export interface TemplateList {
  templates: Template[];
}

export type ScheduleKind = "once" | "daily" | "interval";

export interface Turn {
  due_at: number;
  at: number;
  outcome: "started" | "partly-skipped" | "skipped";
  reason: string | null;
  /** Of its first run that failed. */
  error: Problem | null;
  runs: RunOutline[];
}

export interface Schedule {
  task: number;
  name: string;
  analysis: string;
  project: string | null;
  owner: string;
  can_manage: boolean;
  kind: ScheduleKind;
  at: number | null;
  time: string | null;
  every_minutes: number | null;
  time_zone: string;
  state: "active" | "paused" | "blocked" | "over";
  /** Why it is blocked. */
  refusal: Problem | null;
  next_at: number | null;
  last_turn: Turn | null;
}

export interface ScheduleList {
  schedules: Schedule[];
  total: number;
}

export interface Retention {
  max_age_days: number | null;
  max_size_mb: number | null;
}

export interface DiskUse {
  runs: number;
  bytes: number;
  pinned_runs: number;
  pinned_bytes: number;
}

export interface Storage extends DiskUse {
  retention: Retention;
  unfinished_bytes: number;
  catalog_bytes: number;
  free_bytes: number | null;
  disk_bytes: number | null;
  projects: (DiskUse & { name: string | null })[];
  warnings: Problem[];
}

export interface ExpiredRun {
  id: number;
  name: string;
  number: number;
  ended_at: number;
  size_bytes: number;
  reason: "age" | "size";
}

export interface RetentionPreview {
  retention: Retention;
  runs: number;
  tasks: number;
  bytes: number;
  kept_bytes: number;
  oldest: ExpiredRun[];
  warnings: Problem[];
}
