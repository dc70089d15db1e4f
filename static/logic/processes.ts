// Searching the process list, and picking from it into a field of the form.
import type { Process } from "../api/types";
import { UNKNOWN } from "./format";
import { searchBy } from "./rows";
import type { AttachField } from "./targets";

export function containerOf(process: Process): string | null {
  return process.container ?? process.container_id?.slice(0, 12) ?? null;
}

/** What picking a process puts in a field, or null if it has no such thing. */
function fieldValue(process: Process, by: AttachField): string | null {
  if (by === "pids") return String(process.pid);
  if (by === "container") return containerOf(process);
  return by === "unit" ? process.unit : process.name;
}

/** The processes that can be picked into a field, and that have every word of the search. */
export function searchProcesses(processes: Process[], by: AttachField, search: string): Process[] {
  return searchBy(
    processes.filter((process) => fieldValue(process, by)),
    search,
    (row) => [row.pid, row.name, row.user, row.command, row.container, row.container_id, row.unit],
  );
}

/** The parts of a typed list, such as "12, 40-42". */
function listParts(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}

function rangeOf(part: string): [first: number, last: number] {
  const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(part) ?? [];
  return [Number(first), Number(last)];
}

/** Tells whether a field's text names a process. */
export function pickedBy(by: AttachField, text: string): (process: Process) => boolean {
  const name = text.trim();
  if (by === "unit") return ({ unit }) => unit === name || unit === `${name}.service`;
  if (by !== "pids") return (process) => fieldValue(process, by) === name;
  const ranges = listParts(text).map(rangeOf);
  return ({ pid }) => ranges.some(([first, last]) => first <= pid && pid <= last);
}

function withoutNumber(part: string, number: number): string[] {
  const [first, last] = rangeOf(part);
  if (!(first <= number && number <= last)) return [part];
  const span = (from: number, to: number): string[] =>
    from > to ? [] : [from === to ? `${from}` : `${from}-${to}`];
  return [...span(first, number - 1), ...span(number + 1, last)];
}

/** A field's text after a click on a process. Only ids add up; a name replaces the last. */
export function togglePick(by: AttachField, text: string, process: Process): string {
  const wasPicked = pickedBy(by, text)(process);
  if (by !== "pids") return wasPicked ? "" : (fieldValue(process, by) ?? "");
  const others = listParts(text).flatMap((part) => withoutNumber(part, process.pid));
  return (wasPicked ? others : [...others, process.pid]).join(", ");
}

const TITLE_SUFFIX = " (attached)";

/** A title that outlives the ids: the name of the first process that a list of ids picks. */
export function pickedTitle(processes: Process[], ids: string): string {
  const [name, ...others] = new Set(processes.filter(pickedBy("pids", ids)).map((row) => row.name));
  return name ? `${name}${others.length ? " and others" : ""}${TITLE_SUFFIX}` : "";
}

export function isPickedTitle(title: string): boolean {
  return title.endsWith(TITLE_SUFFIX);
}

/** As top shows it: 100% is one CPU. */
export function formatBusy(cpus: number | null): string {
  return cpus === null ? UNKNOWN : `${Math.round(cpus * 100)}%`;
}
