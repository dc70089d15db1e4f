// Whether a process that a system run saw can be profiled now.
import type { ProcessUse } from "../api/system";
import type { Problem, Process, Run } from "../api/types";

export function mayStillRun(row: ProcessUse): boolean {
  return !row.kernel && !row.ended;
}

/** When the run ended by its node's clock, which may differ from the server's and the browser's. */
export function endOnNode(run: Run, startedOnNode: number | undefined): number {
  if (!startedOnNode || !run.started_at || !run.finished_at) return Infinity;
  return startedOnNode + run.finished_at - run.started_at;
}

/** Holds a row against the processes that the user may attach to now. Null if it is still there. */
export function attachProblem(row: ProcessUse, now: Process[], runEnd: number): Problem | null {
  const process = now.find(({ pid }) => pid === row.pid);
  const who = `${row.process} (PID ${row.pid})`;
  if (!process) {
    const remedy = "Start a new task, and pick from the processes that are listed there.";
    return { kind: "gone", message: `${who} has ended, or you may not attach to it`, remedy };
  }
  const isOther =
    process.started_at == null || runEnd === Infinity
      ? !process.name.startsWith(row.process)
      : process.started_at > runEnd;
  if (!isOther) return null;
  const message = `${who} has ended, and its id now belongs to a later ${process.name}`;
  return { kind: "reused", message, remedy: "Run this task again to see today's processes." };
}
