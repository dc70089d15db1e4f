// A round is the runs that were asked for together: one on each of a task's nodes.
import type { NodeName } from "../api/nodes";
import type { Run, RunOutline, Task } from "../api/types";
import { formatCount, joinFacts } from "./format";
import { compareNames } from "./nodes";
import { isActive, runStatus, type Status, type Tone } from "./run_status";

/** What a round's badge shows first. */
const URGENCY: Tone[] = ["active", "danger", "warning", "neutral", "good"];

/** In the same order in every round. */
export function byNode<T extends RunOutline>(round: T[]): T[] {
  return [...round].sort((a, b) => compareNames(a.node?.name ?? "", b.node?.name ?? ""));
}

/** A run and those that were asked for with it. The task must come with its history. */
export function roundOf(run: Run, task: Task): Run[] {
  const others = (task.history ?? []).filter(
    ({ id, node, round }) => node && round === run.round && id !== run.id,
  );
  return byNode([run, ...others]);
}

/** The nodes that a task has run on. It must come with its history. */
export function nodesOfRuns(task: Task): NodeName[] {
  const nodes = [...task.nodes, ...(task.history ?? []).flatMap(({ node }) => node ?? [])];
  return [...new Map(nodes.map((node) => [node.id, node])).values()].sort((a, b) =>
    compareNames(a.name, b.name),
  );
}

/** The run that stands for a round: that of the `node`, or else the first with anything to show. */
export function leadingRun(task: Task, node?: number | null): RunOutline {
  const round = byNode(task.latest_runs);
  return (
    round.find((run) => run.node && run.node.id === node) ??
    round.find((run) => run.has_data) ??
    round[0] ??
    task.latest_run
  );
}

export function isTaskActive({ state }: Task): boolean {
  return state === "queued" || state === "running";
}

/** The runs that most need a look come first. */
export function byUrgency<T extends RunOutline>(round: T[]): T[] {
  const rank = (run: T): number => URGENCY.indexOf(runStatus(run).tone);
  return [...round].sort((a, b) => rank(a) - rank(b));
}

/** A round is under way while any run is, and a success only if all are. */
export function roundStatus(round: RunOutline[]): Status {
  const sorted = byUrgency(round);
  const run = sorted.find(isActive) ?? sorted[0];
  return run ? runStatus(run) : { label: "", tone: "neutral" };
}

/** "1 running · 2 done". */
export function roundText(round: RunOutline[]): string {
  const counts = new Map<string, number>();
  for (const run of byUrgency(round)) {
    const { label } = runStatus(run);
    counts.set(label, (counts.get(label) ?? 0) + 1);
  }
  const parts = [...counts].map(([label, count]) =>
    /\d/.test(label) ? `${formatCount(count)} with ${label}` : `${formatCount(count)} ${label}`,
  );
  return joinFacts(...parts).toLowerCase();
}
