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
