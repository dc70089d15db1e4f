import type { Comparison, Side } from "../../api/comparison";
import type { Run } from "../../api/types";
import { href, type ParamChanges, type Route, runHref } from "../../logic/route";

/** What every tab of a comparison is given. */
export interface CompareViewProps {
  route: Route;
  /** The two runs and how to weigh them, as every `compare` route of the API takes them. */
  query: ParamChanges;
}

export interface Pair {
  baseline: Run;
  candidate: Run;
  /** The metric of the rows, if the URL names it. Elapsed time, say, is none of a run's own. */
  sampledMetric?: string;
  route: Route;
}

export const FIRST_ROWS = 500;

const QUERY_PARAMS = [
  "baseline",
  "candidate",
  "metric",
  "scale",
  "baseline_work",
  "candidate_work",
  "fold_inlined",
  "fold_libraries",
  "recursion",
  "labels",
  "region",
  "idle",
];

export function compareQuery({ params }: Route): ParamChanges {
  return Object.fromEntries(QUERY_PARAMS.map((name) => [name, params[name]]));
}

/** A link to a tab that keeps the query and, unless another is given, the selected function. */
export function compareTabHref(route: Route, tab: string, functionId?: number): string {
  const chosen = functionId ?? route.params.function;
  return href(`compare/${tab}`, {
    ...compareQuery(route),
    function: chosen,
    cost: route.params.cost,
  });
}

/** What the tabs of this folder take besides. */
export interface TabProps extends CompareViewProps {
  pair: Pair;
  /** With its first rows, by largest change in self. */
  comparison: Comparison;
  /** Whether `comparison` still answers the last query. */
  isStale: boolean;
}

/** A link to a function in one run's own source view. */
export function ownSourceHref(pair: Pair, side: Side, id: number, more?: ParamChanges): string {
  const { fold_inlined, fold_libraries, recursion, labels, region, idle } = pair.route.params;
  const params = {
    function: id,
    metric: pair.sampledMetric,
    fold_inlined,
    fold_libraries,
    recursion,
    labels,
    region,
    idle,
    ...more,
  };
  return runHref(pair[side].id, "source", params);
}
