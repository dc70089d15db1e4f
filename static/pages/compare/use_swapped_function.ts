import { useEffect } from "preact/hooks";
import type { Comparison } from "../../api/comparison";
import { useResource } from "../../hooks/use_resource";
import { navigate } from "../../hooks/use_route";
import { amend, type Route, withQuery } from "../../logic/route";

const SEARCH_LIMIT = 200;

/**
 * Turns the URL's `swapped`, a function's id in the reverse pair, into its id in this one.
 * Returns whether that is still going on.
 */
export function useSwappedFunction(route: Route): boolean {
  const { baseline, candidate, metric, swapped } = route.params;
  const reverse = { baseline: candidate, candidate: baseline, metric, id: swapped };
  const before = useResource<Comparison>(swapped ? withQuery("compare", reverse) : null);
  const old = before.data?.rows[0];
  const search = old && Array.from(old.function).slice(0, SEARCH_LIMIT).join("");
  const after = useResource<Comparison>(
    old ? withQuery("compare", { baseline, candidate, metric, search }) : null,
  );
  const isDone = Boolean(
    swapped && (before.error ?? after.error ?? (old ? after.data : before.data)),
  );

  useEffect(() => {
    if (!isDone) return;
    const row = after.data?.rows.find(
      ({ baseline_id, candidate_id }) =>
        baseline_id === old?.candidate_id && candidate_id === old.baseline_id,
    );
    navigate(amend(route, { swapped: null, function: row?.id }), { replace: true });
  }, [isDone]);
  return Boolean(swapped);
}
