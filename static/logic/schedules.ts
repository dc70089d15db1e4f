// Schedules in words, and in a form. Working out their turns is the server's job.
import type { Schedule, ScheduleKind, Turn } from "../api/routine";
import type { Task } from "../api/types";
import { formatDate, plural } from "./format";
import { roundStatus } from "./rounds";
import { isScheduled, type Status } from "./run_status";

const LATE_MS = 2 * 60_000;
const SOONEST_POLL_MS = 1500;

/** The keys are the API's fields. "now" stands for no schedule. */
export interface ScheduleValues {
  kind: ScheduleKind | "now";
  at: string;
  time: string;
  every_minutes: string;
  time_zone: string;
}

const STATES: Record<Schedule["state"], Status> = {
  active: { label: "Active", tone: "good" },
  paused: { label: "Paused", tone: "neutral" },
  blocked: { label: "Blocked", tone: "danger" },
  over: { label: "Over", tone: "neutral" },
};

export function browserZone(): string {
  return Intl.DateTimeFormat().resolvedOptions().timeZone || "UTC";
}

/** "2031-03-09T14:30" by a zone's clocks, or null if the browser does not know the zone. */
export function wallTime(ms: number, timeZone: string): string | null {
  try {
    // Sweden writes dates as ISO 8601 does.
    return new Date(ms).toLocaleString("sv-SE", { timeZone }).replace(" ", "T").slice(0, 16);
  } catch {
    return null;
  }
}

export function newScheduleValues(kind: ScheduleValues["kind"]): ScheduleValues {
  return { kind, at: "", time: "03:00", every_minutes: "60", time_zone: browserZone() };
}

/** An interval's start is left blank, which keeps its beat. */
export function scheduleValuesOf(schedule: Schedule): ScheduleValues {
  const { kind, at, time, every_minutes, time_zone } = schedule;
  const defaults = newScheduleValues(kind);
  return {
    kind,
    time_zone,
    at: (kind === "once" && wallTime(at ?? 0, time_zone)) || "",
    time: time ?? defaults.time,
    every_minutes: String(every_minutes ?? defaults.every_minutes),
  };
}

export function scheduleFields({ kind }: ScheduleValues): (keyof ScheduleValues)[] {
  if (kind === "now") return [];
  if (kind === "interval") return ["every_minutes", "at", "time_zone"];
  return [kind === "once" ? "at" : "time", "time_zone"];
}

export function scheduleRequest(values: ScheduleValues): Record<string, string> | null {
  const fields = scheduleFields(values).map((field) => [field, values[field]]);
  return values.kind === "now" ? null : { kind: values.kind, ...Object.fromEntries(fields) };
}

function intervalText(minutes: number): string {
  const units = [
    [1440, "day"],
    [60, "hour"],
  ] as const;
  const [size, noun] = units.find(([each]) => minutes % each === 0) ?? [1, "minute"];
  // A day of an interval is always 24 hours, which a daily schedule's is not.
  if (minutes === 1440) return "24 hours";
  return minutes === size ? noun : plural(minutes / size, noun);
}

/** "Daily at 03:00 Europe/Berlin". */
export function timingText({ kind, at, time, every_minutes, time_zone }: Schedule): string {
  if (kind === "interval") return `Every ${intervalText(every_minutes ?? 0)}`;
  if (kind === "daily") return `Daily at ${time} ${time_zone}`;
  const wall = wallTime(at ?? 0, time_zone);
  return wall ? `Once at ${wall.replace("T", " ")} ${time_zone}` : "Once";
}

export function scheduleStatus({ state }: Schedule): Status {
  return STATES[state];
}

/** "in 5 min", for a time that is to come. */
export function waitText(at: number, now: number = Date.now()): string {
  const minutes = Math.round((at - now) / 60_000);
  if (minutes < 1) return "in under a minute";
  if (minutes < 100) return `in ${minutes} min`;
  return minutes < 2880
    ? `in ${Math.round(minutes / 60)} h`
    : `in ${Math.round(minutes / 1440)} days`;
}

/** What came of a turn: of its runs, unless it started none. */
export function turnStatus({ outcome, runs }: Turn): Status {
  if (outcome === "skipped") return { label: "Skipped", tone: "warning" };
  if (runs.length === 0) return { label: "Run deleted", tone: "neutral" };
  const status = roundStatus(runs);
  const isPartial = outcome === "partly-skipped" && status.tone === "good";
  return isPartial ? { label: "Partly skipped", tone: "warning" } : status;
}

export function turnRemark({ reason, error, runs, at, due_at }: Turn): string {
  const lateness = at - due_at > LATE_MS && `It made up for the turn of ${formatDate(due_at)}`;
  return [reason, error?.message, runs.length > 0 && lateness].filter(Boolean).join(". ");
}

/** How long until a schedule has news, but at most `longestMs`. */
export function turnDelay({ next_at }: Schedule, longestMs: number): number {
  const waitMs = next_at === null ? longestMs : next_at - Date.now();
  return Math.min(longestMs, Math.max(0, waitMs) + SOONEST_POLL_MS);
}

/** Whether a task's runs are queued for a first turn that is still to come. */
export function awaitsTurn(task: Task): boolean {
  return task.schedule !== null && isScheduled(task.latest_run);
}
