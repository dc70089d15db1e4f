import type { Ending, Execution, Run, RunOutline, TargetKind } from "../api/types";
import { formatClock, formatDate, formatTime, joinFacts, NS_PER_S, plural } from "./format";

export type Tone = "neutral" | "active" | "good" | "warning" | "danger";

export interface Status {
  label: string;
  tone: Tone;
}

// SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV and SIGSYS: the program's own doing.
const CRASH_SIGNALS = [4, 5, 6, 7, 8, 11, 31];

const PHASES = {
  starting: "Starting",
  delay: "Waiting for the start delay",
  recording: "Recording",
  finishing: "Finishing",
};

const EARLY_ENDINGS: Partial<Record<Ending, string>> = {
  duration: "time was up",
  "size-limit": "size limit reached",
  "target-gone": "the target ended",
  "while-done": "its command ended",
};

export function isActive(run: RunOutline): boolean {
  return run.state === "queued" || run.state === "running";
}

/** Whether a run waits for its due time. */
export function isScheduled(run: RunOutline, now: number = Date.now()): boolean {
  return (
    run.state === "queued" && run.due_at !== null && run.due_at > Math.max(now, run.created_at)
  );
}

/** Whether a running run's node has gone offline. It may well be recording still. */
export function isUnreachable(run: RunOutline): boolean {
  return run.state === "running" && run.phase === "unreachable";
}

/** Whether a run is due, but cannot start since its node is offline. */
export function awaitsNode(run: RunOutline): boolean {
  return run.state === "queued" && run.phase === "unreachable" && !isScheduled(run);
}

/** Whether nothing will happen to a run for a while. */
export function isHeldUp(run: RunOutline): boolean {
  return isScheduled(run) || isUnreachable(run) || awaitsNode(run);
}

/** How a program that ended badly is labelled, or null if it did not. */
export function badEnding({ ending, status }: Pick<Run, "ending" | "status">): Status | null {
  if (ending === "signalled") {
    return { label: CRASH_SIGNALS.includes(status ?? 0) ? "Crashed" : "Killed", tone: "danger" };
  }
  if (ending === "while-done" && status) return { label: "Command failed", tone: "warning" };
  return ending === "exited" && status ? { label: `Exit code ${status}`, tone: "warning" } : null;
}

/** A run is `done` even if its program crashed, which must not look like a success. */
export function runStatus(run: RunOutline): Status {
  switch (run.state) {
    case "queued":
      if (isScheduled(run)) return { label: "Scheduled", tone: "neutral" };
      return { label: "Queued", tone: awaitsNode(run) ? "warning" : "neutral" };
    case "running":
      if (isUnreachable(run)) return { label: "Unreachable", tone: "warning" };
      return { label: "Running", tone: "active" };
    case "stopped":
      return { label: "Stopped", tone: "neutral" };
    case "failed":
      return { label: "Failed", tone: "danger" };
    case "done":
      // Only a viewed file can be like this: its recording goes on, or was killed.
      if (!run.ending && run.elapsed_s) return { label: "Unfinished", tone: "warning" };
      return badEnding(run) ?? { label: "Done", tone: "good" };
  }
}

export function phaseText(run: Run): string {
  if (isScheduled(run)) return `Due ${formatDate(run.due_at ?? 0)}`;
  if (awaitsNode(run)) return `Waiting for ${run.node?.name}, which is offline`;
  if (run.state === "queued") return "Waiting for its turn";
  if (run.phase === "unreachable") return `No word from ${run.node?.name}`;
  const isCounted = run.repeat > 1 && (run.phase === "recording" || run.phase === "delay");
  const number = Math.min(run.repeat, (run.finished_executions ?? 0) + 1);
  return PHASES[run.phase ?? "starting"] + (isCounted ? `, ${number} of ${run.repeat}` : "");
}

/** The share of its duration that a run has used, or null if that cannot be told. */
export function progressShare(run: Run): number | null {
  if (run.state === "queued") return 0;
  if (run.repeat > 1) {
    const part = run.duration_s ? (run.execution_elapsed_s ?? 0) / run.duration_s : 0;
    return Math.min(1, ((run.finished_executions ?? 0) + Math.min(1, part)) / run.repeat);
  }
  if (run.phase !== "recording" || !run.duration_s) return null;
  return Math.min(1, (run.elapsed_s ?? 0) / run.duration_s);
}

export function progressText(run: Run): string {
  if (run.state === "queued" || run.phase !== "recording") return "";
  const limit = run.duration_s ? ` of at most ${formatClock(Math.ceil(run.duration_s))}` : "";
  return joinFacts(
    formatClock((run.repeat > 1 ? run.execution_elapsed_s : run.elapsed_s) ?? 0) + limit,
    run.samples !== null && plural(run.samples, "sample"),
  );
}

/** A run's name, with its number once its task has been run again. */
export function runTitle(run: Run): string {
  return run.number > 1 ? `${run.name} (run ${run.number})` : run.name;
}

/** A comparison waits for a run that has not ended yet. */
export function canCompare(run: RunOutline): boolean {
  return run.has_data || isActive(run);
}

/** "5 executions", or "3 of 5 executions" if the rest did not finish. */
export function executionsText(finished: number | null, planned: number): string {
  return `${finished === planned || finished === null ? "" : `${finished} of `}${plural(planned, "execution")}`;
}

/** What came of a run that has ended. */
export function outcomeText(run: Run): string {
  if (run.error) return run.error.message;
  if (!run.has_data) return "Nothing was recorded";
  const isRepeated = run.repeat > 1;
  return joinFacts(
    isRepeated && executionsText(run.finished_executions, run.repeat),
    run.elapsed_s !== null && formatTime(run.elapsed_s * NS_PER_S) + (isRepeated ? " in all" : ""),
    run.samples !== null && plural(run.samples, "sample"),
    run.ending && EARLY_ENDINGS[run.ending],
  );
}

/** How a program ended, in a word or two. */
export function endingLabel(execution: Execution | null): string {
  const labels: Record<string, string> = {
    exited: "Success",
    duration: "Time was up",
    stopped: "Stopped",
    "size-limit": "Size limit",
    "target-gone": "Target ended",
    "while-done": "Command done",
    imported: "Imported",
  };
  return (execution && (badEnding(execution)?.label ?? labels[execution.ending])) ?? "Unknown";
}

/** The remark below an ending's label. */
export function endingRemark(execution: Execution | null, target: TargetKind): string {
  if (!execution) return "";
  const { ending, status, text } = execution;
  if (target === "launch" || ending === "none") return text.replace(/^The program /, "");
  if (ending === "target-gone") return "no process was left";
  if (ending === "while-done") return status === null ? "" : `it exited with status ${status}`;
  return target === "attach" ? "the process was left running" : "";
}
