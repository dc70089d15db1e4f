import { useState } from "preact/hooks";
import type { ProcessUse } from "../../api/system";
import type { Problem, ProcessList, Summary, Task } from "../../api/types";
import { useLogin, useTaskOptions } from "../../hooks/contexts";
import { type Action, useAction } from "../../hooks/use_action";
import { navigate } from "../../hooks/use_route";
import { runHref, withQuery } from "../../logic/route";
import { attachProblem, endOnNode } from "../../logic/system_processes";
import { launchObstacle } from "../../logic/task_form";
import type { ViewProps } from "../run/view";

export interface Attach {
  action: Action;
  /** Absent if this user, or this run, cannot start a task. */
  start?: (row: ProcessUse, analysis: string) => void;
}

/** Starts a task on a process that the run saw, once it is known to be that process still. */
export function useAttach({ run, task }: ViewProps, summary: Summary | undefined): Attach {
  const { api, user, viewedRuns } = useLogin();
  const duration = useTaskOptions().find(({ field }) => field === "duration_s")?.initial;
  const request = useAction();
  const [refusal, setRefusal] = useState<Problem | null>(null);
  const dismiss = (): void => {
    setRefusal(null);
    request.dismiss();
  };
  const action = { ...request, problem: refusal ?? request.problem, dismiss };
  const node = run.node?.id;

  const start = async (row: ProcessUse, analysis: string): Promise<void> => {
    const { processes } = await api<ProcessList>(withQuery("processes", { node }));
    const problem = attachProblem(row, processes, endOnNode(run, summary?.run?.started_at));
    setRefusal(problem);
    if (problem) return;
    const name = `${row.process} (attached)`;
    const body = {
      analysis,
      name,
      node,
      pids: [row.pid],
      duration_s: duration,
      project: task.project,
    };
    navigate(runHref((await api<Task>("tasks", { method: "POST", body })).latest_run.id));
  };
  if (!node || viewedRuns || launchObstacle(user)) return { action };
  return { action, start: (row, analysis) => request.perform(() => start(row, analysis)) };
}
