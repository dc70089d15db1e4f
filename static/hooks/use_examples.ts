// The pairs of example programs: one click records both, and opens their comparison.
import type { Task } from "../api/types";
import { useLogin } from "../hooks/contexts";
import { navigate } from "../hooks/use_route";
import { compareHref, withQuery } from "../logic/route";

export const EXAMPLE_PAIRS = [
  { pair: "cache", label: "Columns against rows" },
  { pair: "lock", label: "A contended lock" },
  { pair: "sync", label: "Small synchronous writes" },
  { pair: "transpose", label: "Cache misses in a transpose" },
  { pair: "branch", label: "An unpredictable branch" },
  { pair: "sharing", label: "False sharing" },
];

/** Without a node, they run on the default one. The comparison follows both until they end. */
export function useExamples(node?: number): (pair: string) => Promise<void> {
  const { api } = useLogin();
  return async (pair) => {
    const path = withQuery("examples", { pair, node });
    const { tasks } = await api<{ tasks: [Task, Task] }>(path, { method: "POST" });
    navigate(compareHref(tasks[0].latest_run.id, tasks[1].latest_run.id));
  };
}
