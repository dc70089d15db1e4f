// Why a thread is off the CPU: one wording and one colour for each reason, in every view.
import { capitalize } from "./format";

export interface Reason {
  /** As in the API. */
  name: string;
  label: string;
  /** What a thread that waits for this reason is doing. */
  help: string;
  /** The theme's variable for its colour. */
  variable: string;
}

function reason(name: string, label: string, help: string): Reason {
  return { name, label, help, variable: `--reason-${name}` };
}

/** Not a wait, but it stands beside them wherever a thread's whole time is shown. */
export const RUNNING = reason("running", "Running", "On a CPU");

/** A part of a region's time on a CPU. */
export const STALLED = reason(
  "memory-stall",
  "Stalled on memory",
  "On a CPU, but waiting for data",
);

/** All reasons but `cpu`, together. */
export const BLOCKED = reason("blocked", "Blocked", "Off the CPU until something happens");

export const IDLE = reason("idle", "Idle", "Waiting for work, or for other threads that work");

export const LOST = reason("lost", "Lost", "Not known, as its records were lost");

/** In the order in which they are stacked. */
export const REASONS: Reason[] = [
  reason("cpu", "Runnable", "Ready to run, but waiting for a CPU"),
  reason("lock", "Lock", "Waiting for a lock that another thread holds"),
  reason("disk", "Disk", "Waiting for storage to read, write or sync"),
  reason("network", "Network", "Waiting on a socket"),
  reason("pipe", "Pipe", "Waiting on a pipe or a terminal"),
  reason("sleep", "Sleep", "Sleeping, or waiting for a timer"),
  reason("child", "Child", "Waiting for a process or a thread to end"),
  reason("condition", "Condition", "Waiting on a condition variable or a semaphore"),
  reason("memory", "Memory", "Waiting for swap or for memory to be reclaimed"),
  reason("other", "Other", "Blocked for another reason"),
  reason("unknown", "Unknown", "Blocked, but it was not seen what for"),
];

const STATES = [RUNNING, STALLED, ...REASONS, BLOCKED, IDLE, LOST];

/** As a thread's state, the reason `cpu` is called `runnable`. */
function placeOf(name: string): number {
  const index = STATES.findIndex((state) => state.name === (name === "runnable" ? "cpu" : name));
  return index < 0 ? STATES.length : index;
}

/** A name that this version does not know reads as it is, in the colour of "other". */
export function reasonOf(name: string): Reason {
  const known = STATES[placeOf(name)];
  return known ?? { name, label: capitalize(name), help: "", variable: "--reason-other" };
}

/** For CSS. A canvas must look `variable` up itself. */
export function reasonColour(name: string): string {
  return `var(${reasonOf(name).variable})`;
}

/** Sorts names into the order in which they are stacked. */
export function byStackingOrder(a: string, b: string): number {
  return placeOf(a) - placeOf(b);
}
