import type { Spec, Summary } from "../../api/types";
import { useResource } from "../../hooks/use_resource";
import { analysisOf } from "../../logic/analyses";
import type { ViewProps } from "./view";

/**
 * The run's settings, once they are known. A series of uploads has the settings of its latest run,
 * so an earlier one is asked for its own.
 */
export function useSpec({ run, task }: Pick<ViewProps, "run" | "task">): Spec | undefined {
  const isDescribed = !run.upload || run.id === task.latest_run.id;
  const own = useResource<Summary>(isDescribed ? null : `runs/${run.id}/summary`);
  if (isDescribed || own.error) return task.spec;
  return own.data && (own.data.task ?? {});
}

export function useAnalysis(view: Pick<ViewProps, "run" | "task">): string | undefined {
  const spec = useSpec(view);
  return spec && analysisOf(spec);
}
