import type { Run } from "../../api/types";
import { href, type ParamChanges, type Route } from "../../logic/route";

/** What every tab of a comparison is given. */
export interface CompareViewProps {
  route: Route;
  /** The two runs and how to weigh them, as every `compare` route of the API takes them. */
  query: ParamChanges;
}

export interface Pair {
  baseline: Run;
  candidate: Run;
  route: Route;
}

const QUERY_PARAMS = [
  "baseline",
  "candidate",
  "metric",
  "scale",
  "baseline_work",
  "candidate_work",
  "fold_inlined",
  "recursion",
];

export function compareQuery({ params }: Route): ParamChanges {
  return Object.fromEntries(QUERY_PARAMS.map((name) => [name, params[name]]));
}

/** A link to a tab that keeps the query and, unless another is given, the selected function. */
export function compareTabHref(route: Route, tab: string, functionId?: number): string {
  const chosen = functionId ?? route.params.function;
  return href(`compare/${tab}`, { ...compareQuery(route), function: chosen });
}
