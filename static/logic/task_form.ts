// Between a task's settings and the text in the form. Checking them is the server's job.
import type { Spec, SpecValue, TaskOption, User } from "../api/types";
import { isPickedTitle } from "./processes";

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

export function initialValues(options: TaskOption[]): FormValues {
  return Object.fromEntries(options.map((option) => [option.field, fieldText(option.initial)]));
}

/** The form for an earlier task. Words after the program in its command become arguments. */
export function valuesFromSpec(options: TaskOption[], spec: Spec): FormValues {
  const values = Object.fromEntries(options.map(({ field }) => [field, fieldText(spec[field])]));
  const [program = "", ...words] = Array.isArray(spec.command) ? spec.command.map(String) : [];
  values.command = program;
  // The copy may pick other processes, and then needs their name.
  if (isPickedTitle(values.name ?? "")) values.name = "";
  values.arguments = [...words.map(shellQuote), values.arguments].filter(Boolean).join(" ");
  return values;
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
