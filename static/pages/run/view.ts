import type { Run, Task } from "../../api/types";
import { type ParamChanges, type Route, runHref, withQuery } from "../../logic/route";

/** What every tab of a run is given. */
export interface ViewProps {
  run: Run;
  task: Task;
  route: Route;
}

/** The URL's parameters that choose which samples count. Every query and every tab gets them. */
function selection({ params }: Route): ParamChanges {
  return { metric: params.metric };
}

/** The API path of one of a run's results. */
export function resultPath({ run, route }: ViewProps, result: string, more?: ParamChanges): string {
  return withQuery(`runs/${run.id}/${result}`, { ...selection(route), ...more });
}

/** A link to a tab that keeps the selection and, unless another is given, the function. */
export function tabHref({ run, route }: ViewProps, tab: string, functionId?: number): string {
  const chosen = functionId ?? route.params.function;
  return runHref(run.id, tab, { ...selection(route), function: chosen });
}
