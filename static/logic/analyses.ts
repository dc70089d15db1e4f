// The kinds of analysis, and what follows from the choice of one.
import type { Spec, TaskOption } from "../api/types";

export const DEFAULT_ANALYSIS = "hotspot";

export function analysisOf(spec: Spec): string {
  return typeof spec.analysis === "string" && spec.analysis ? spec.analysis : DEFAULT_ANALYSIS;
}

/** Whether it looks at the whole machine, and so has no target and is an admin's. */
export function watchesMachine(analysis: string): boolean {
  return analysis === "system";
}

export function analysisChoices(options: TaskOption[]): NonNullable<TaskOption["choices"]> {
  return options.find(({ field }) => field === "analysis")?.choices ?? [];
}

// The server's help speaks of a program, which an analysis of the machine need not have.
const MACHINE_HELP: Record<string, string> = {
  while_command:
    "Optional: a command to run, such as a load generator. The recording ends with it.",
  name: "A title for the run.",
  duration_s: "The longest to watch. Without it, until you stop the task or its command ends.",
  repeat: "How many times to record. The charts show one after the other.",
  delay_s: "How long to wait before the first reading.",
};

/** The option as the form shows it for that analysis. */
export function optionUnder(option: TaskOption, analysis: string): TaskOption {
  const help = watchesMachine(analysis) ? MACHINE_HELP[option.field] : undefined;
  return help ? { ...option, help } : option;
}
