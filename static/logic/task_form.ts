// Between a task's settings and the text in the form. Checking them is the server's job.
import type { Spec, SpecValue, TaskOption, User } from "../api/types";
import { analysisOf, watchesMachine } from "./analyses";
import { isPickedTitle } from "./processes";
import type { Params } from "./route";
import { ATTACH_FIELDS, targetOf } from "./targets";

export type FormValues = Record<string, string>;

export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The server trims a value, and takes off one pair of quotes that does not occur inside it. */
function environmentLine([name, value]: [string, string]): string {
  if (!/^[\s"']|\s$/.test(value)) return `${name}=${value}`;
  const quote = ['"', "'"].find((mark) => !value.includes(mark)) ?? "";
  return `${name}=${quote}${value}${quote}`;
}

export function fieldText(value: SpecValue | undefined): string {
  if (value == null) return "";
  if (Array.isArray(value)) return value.join(", ");
  if (typeof value === "object") return Object.entries(value).map(environmentLine).join("\n");
  return String(value);
}

/** As the server takes it for a memory analysis that names no rate. */
const MEMORY_RATE = "1999";

function usualRate(options: TaskOption[], analysis: string): string {
  const rate = options.find(({ field }) => field === "frequency_hz");
  return analysis === "memory" ? MEMORY_RATE : fieldText(rate?.initial);
}

/** What changes with the analysis: a rate that the user has left alone follows it. */
export function analysisChanges(options: TaskOption[], old: Spec, analysis: string): FormValues {
  const rate = fieldText(old.frequency_hz);
  const frequency_hz = usualRate(options, analysis);
  const follows = rate === usualRate(options, analysisOf(old)) && rate !== frequency_hz;
  return follows ? { analysis, frequency_hz } : { analysis };
}

export function initialValues(options: TaskOption[]): FormValues {
  return valuesFromSpec(options, initialSpec(options));
}

/** The form for an earlier task. Words after the program in its command become arguments. */
export function valuesFromSpec(options: TaskOption[], spec: Spec): FormValues {
  const values = Object.fromEntries(options.map(({ field }) => [field, fieldText(spec[field])]));
  const [program = "", ...words] = Array.isArray(spec.command) ? spec.command.map(String) : [];
  values.command = program;
  // The copy may pick other processes, and then needs their name.
  if (isPickedTitle(values.name ?? "")) values.name = "";
  values.arguments = [...words.map(shellQuote), values.arguments].filter(Boolean).join(" ");
  // The form has one way to run a command beside an analysis of the machine.
  if (program && watchesMachine(analysisOf(spec))) {
    values.while_command = `${shellQuote(program)} ${values.arguments}`.trim();
  }
  return values;
}

const TARGET_FIELDS = ["command", "arguments", ...ATTACH_FIELDS, "system", "cpus", "cgroup"];

/**
 * The settings with those that a link gives, by the API's names. A target in the link replaces the
 * old one. Whatever a link sets is in sight in the form, and nothing starts without the user.
 */
export function withLinked(options: TaskOption[], spec: Spec, params: Params): Spec {
  const linked: Spec = {};
  for (const { field, kind, choices } of options) {
    const text = params[field];
    if (kind === "switch" && field === params.enable) linked[field] = true;
    if (params.clear?.split(",").includes(field)) linked[field] = null;
    if (text === undefined || (choices && !choices.some(({ value }) => value === text))) continue;
    if (kind === "switch") linked[field] = text === "true";
    else linked[field] = kind === "command" ? [text] : text;
  }
  const hasTarget = Boolean(linked.command) || targetOf(linked).kind !== "launch";
  const cleared = hasTarget ? Object.fromEntries(TARGET_FIELDS.map((field) => [field, null])) : {};
  const followed = linked.analysis ? analysisChanges(options, spec, analysisOf(linked)) : {};
  return { ...spec, ...followed, ...cleared, ...linked };
}

export function initialSpec(options: TaskOption[]): Spec {
  return Object.fromEntries(options.map(({ field, initial }) => [field, initial]));
}

/** The variables of a task whose values the server keeps from this user. */
export function hiddenVariables(spec: Spec): string[] {
  return Array.isArray(spec.environment_names) ? spec.environment_names.map(String) : [];
}

export function hasAdvancedValues(options: TaskOption[], values: FormValues): boolean {
  return options.some(
    (option) => option.advanced && values[option.field] !== fieldText(option.initial),
  );
}

/** Why a user cannot start tasks on any node, or null if that depends on the node. */
export function launchObstacle(user: User): string | null {
  if (user.role === "viewer") {
    return "You are a viewer: you can read and compare runs, but not start them. Ask an admin for the member role.";
  }
  return null;
}
