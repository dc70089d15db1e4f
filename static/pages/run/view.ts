import type { Run, Task } from "../../api/types";
import { type Resource, useResource } from "../../hooks/use_resource";
import { switchMetric, WAIT_TIME } from "../../logic/metrics";
import { type ParamChanges, type Route, runHref, withQuery } from "../../logic/route";
import { isActive } from "../../logic/run_status";
import { selectionOf } from "../../logic/selection";

export const LIVE_POLL_MS = 1000;

/** What every tab of a run is given. */
export interface ViewProps {
  run: Run;
  task: Task;
  route: Route;
  /** Reads the run and its task afresh. */
  onChanged: () => void;
}

/** The API path of one of a run's results. */
export function resultPath({ run, route }: ViewProps, result: string, more?: ParamChanges): string {
  return withQuery(`runs/${run.id}/${result}`, { ...selectionOf(route.params), ...more });
}

export interface Result<T> extends Resource<T> {
  /** Whether the data was asked for before the run ended. */
  isPartial: boolean;
}

interface ResultOptions {
  /** Shows the last answer, marked `isStale`, until the next one comes. */
  keepsPrevious?: boolean;
  /** Asks nothing for now. */
  skips?: boolean;
  /** Lets the main view ask first. */
  goesLast?: boolean;
}

/** One of a run's results for the selection, kept fresh until the run has ended. */
export function useResult<T>(
  view: ViewProps,
  result: string,
  more?: ParamChanges,
  options: ResultOptions = {},
): Result<T> {
  const isLive = isActive(view.run);
  const resource = useResource<T>(options.skips ? null : resultPath(view, result, more), {
    keepsPrevious: options.keepsPrevious,
    takesTurns: options.keepsPrevious,
    goesLast: options.goesLast,
    version: isLive ? "partial" : "final",
    poll: () => (isLive ? LIVE_POLL_MS : null),
  });
  return { ...resource, isPartial: resource.version === "partial" };
}

/** A link to a tab that keeps the selection, the zoom and, unless another is given, the function. */
export function tabHref(
  { run, route }: ViewProps,
  tab: string,
  functionId?: number,
  more?: ParamChanges,
): string {
  const chosen = functionId ?? route.params.function;
  const carried = { ...selectionOf(route.params), window: route.params.window };
  // The waits are always of wait time.
  if (tab === "waits")
    Object.assign(carried, switchMetric(route.params, WAIT_TIME), { metric: null });
  return runHref(run.id, tab, { ...carried, function: chosen, ...more });
}
