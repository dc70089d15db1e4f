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

export function isSimulated(spec: Spec): boolean {
  return spec.simulate === true;
}

/** Whether its runs have counts and no samples. */
export function onlyCounts(spec: Spec): boolean {
  return analysisOf(spec) === "counters" && !isSimulated(spec);
}

export function hasCounters(spec: Spec): boolean {
  return analysisOf(spec) === "counters" || isSimulated(spec);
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

const SIMULATE_HELP =
  "Run the program under Valgrind's model of the caches and the branch predictor. It is then " +
  "about 10 to 50 times slower, and its threads take turns.";

const HELP: Record<string, Record<string, string>> = {
  system: MACHINE_HELP,
  counters: {
    simulate: SIMULATE_HELP,
    metrics:
      "What is ticked above, and any from a metric file. Without any, all but TLB and pipeline.",
    event: "More events to count, by perf's names, such as page-faults or cpu/event=0xc0/.",
    range: "Count in the program's own code, in the kernel's work for it, or in both.",
  },
  hotspot: {
    simulate: SIMULATE_HELP,
    metrics: "Their events are sampled, and each ratio gets a column by function and by line.",
  },
};

/** The option as the form shows it for that analysis. */
export function optionUnder(option: TaskOption, analysis: string): TaskOption {
  const help = HELP[analysis]?.[option.field];
  return help ? { ...option, help } : option;
}
