// What follows from the metric that a view shows.
import type { Cost } from "./differences";
import type { ParamChanges, Params } from "./route";
import { labelsOf, writeLabels } from "./selection";

export const WAIT_TIME = "wait-time";

/** Whether it counts time off the CPU, which is measured wait by wait and not sampled. */
export function weighsWaits(metric: string | undefined): boolean {
  return metric === WAIT_TIME || metric === "wall-time";
}

export function hasWaits(metrics: { name: string }[]): boolean {
  return metrics.some(({ name }) => name === WAIT_TIME);
}

export const METRIC_HINTS: Record<string, string> = {
  "wait-time": "Off the CPU: blocked, or runnable and waiting for one",
  "wall-time": "Waiting and running together, added up over the threads",
  "cpu-time": "On a CPU",
};

/** How a listing weighs and words its lines. A line waits in what it calls, and is not hot. */
export function listingTerms({ name }: { name: string }): { cost: Cost; hot: string; Hot: string } {
  return weighsWaits(name)
    ? { cost: "total", hot: "costly", Hot: "Costly" }
    : { cost: "self", hot: "hot", Hot: "Hot" };
}

/** The keys of the labels of waits, which are groupings too. */
export const WAIT_LABELS = ["reason", "syscall", "lock"];

/** The changes that show another metric, without the filters that nothing in it could pass. */
export function switchMetric(params: Params, metric: string): ParamChanges {
  const hasWaitLabels = weighsWaits(metric);
  const labels = labelsOf(params.labels).filter(({ key, value }) =>
    key === "reason" && value === "running"
      ? metric === "wall-time"
      : hasWaitLabels || !WAIT_LABELS.includes(key),
  );
  const isGroupingLost = !hasWaitLabels && WAIT_LABELS.includes(params.by ?? "");
  return { metric, labels: writeLabels(labels), ...(isGroupingLost && { by: null, open: null }) };
}
