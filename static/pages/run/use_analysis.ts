import type { Summary } from "../../api/types";
import { useResource } from "../../hooks/use_resource";
import { analysisOf } from "../../logic/analyses";
import type { ViewProps } from "./view";

/**
 * The run's analysis, once it is known. A series of uploads has the settings of its latest run,
 * so an earlier one is asked for its own.
 */
export function useAnalysis({ run, task }: Pick<ViewProps, "run" | "task">): string | undefined {
  const isDescribed = !run.upload || run.id === task.latest_run.id;
  const own = useResource<Summary>(isDescribed ? null : `runs/${run.id}/summary`);
  if (isDescribed || own.error) return analysisOf(task.spec);
  return own.data && analysisOf(own.data.task ?? {});
}
