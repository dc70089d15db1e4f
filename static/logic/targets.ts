// What a task samples, and which of its options apply to that.
import type { Spec, SpecValue, TargetKind, TaskOption } from "../api/types";
import { analysisOf, watchesMachine } from "./analyses";

export const ATTACH_FIELDS = ["pids", "process_name", "container", "unit"] as const;
export type AttachField = (typeof ATTACH_FIELDS)[number];

export interface Target {
  kind: TargetKind;
  /** The one field that names the processes, if the kind is "attach". */
  by: AttachField;
}

// Without a launched program, these belong to the command that runs beside the target.
const COMMAND_FIELDS = ["working_dir", "environment"];

function isGiven(value: SpecValue | undefined): boolean {
  if (typeof value === "string") return value.trim() !== "";
  return Array.isArray(value) ? value.length > 0 : Boolean(value);
}

export function targetOf(spec: Spec): Target {
  const by = ATTACH_FIELDS.find((field) => isGiven(spec[field]));
  if (by) return { kind: "attach", by };
  const isSystem = [spec.system, spec.cpus, spec.cgroup].some(isGiven);
  return { kind: isSystem ? "system" : "launch", by: "pids" };
}

/** Process ids mean something on one node only, so on several a target goes by name. */
export function targetOn(target: Target, nodeCount: number): Target {
  return nodeCount > 1 && target.by === "pids" ? { ...target, by: "process_name" } : target;
}

/** The target of a form, which an analysis of the whole machine overrules. */
export function targetUnder(target: Target, analysis: string): Target {
  return watchesMachine(analysis) ? { ...target, kind: "system" } : target;
}

/** Whether a task starts a program: its target, or a command beside that. */
export function startsProgram(kind: TargetKind, spec: Spec): boolean {
  return kind === "launch" || isGiven(spec.while_command);
}

/** The options to fill in for a target and an analysis. `system` is never one: the target implies it. */
export function optionsFor(options: TaskOption[], target: Target, spec: Spec): TaskOption[] {
  const unused: string[] = [
    "system",
    ...ATTACH_FIELDS.filter((field) => field !== target.by),
    ...(startsProgram(target.kind, spec) ? [] : COMMAND_FIELDS),
  ];
  return options.filter(
    ({ field, targets, analyses }) =>
      targets.includes(target.kind) &&
      analyses.includes(analysisOf(spec)) &&
      !unused.includes(field),
  );
}

/** The body of a request for a task: only what applies to its target and analysis. */
export function taskRequest(options: TaskOption[], target: Target, values: Spec): Spec {
  const fields = optionsFor(options, target, values).map(({ field }) => [field, values[field]]);
  const request: Spec = Object.fromEntries(fields);
  if (target.kind === "system" && targetOf(request).kind !== "system") request.system = true;
  return request;
}

/** What Stop does to a running task. */
export function stopText(kind: TargetKind): string {
  if (kind === "launch") return "Stop ends the program and keeps what was recorded.";
  const survivor = kind === "attach" ? "The process goes" : "Everything else goes";
  return `Stop ends the recording and keeps its data. ${survivor} on running.`;
}
