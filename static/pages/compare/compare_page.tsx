import type { VNode } from "preact";
import type { Comparison } from "../../api/comparison";
import type { Problem } from "../../api/types";
import { Button } from "../../components/button";
import { ExportButton } from "../../components/export_dialog";
import { Remedy } from "../../components/notice";
import { Empty, Loaded, Loading } from "../../components/states";
import { useResource, useRun } from "../../hooks/use_resource";
import { navigate, useTitle } from "../../hooks/use_route";
import { useShortcut } from "../../hooks/use_shortcut";
import { swapHref } from "../../logic/differences";
import { compareHref, href, parseId, type Route, withQuery } from "../../logic/route";
import { isActive, runTitle } from "../../logic/run_status";
import { RunChoice } from "./run_choice";
import { PendingSide } from "./sides";
import { CompareTabs } from "./tabs";
import { useSwappedFunction } from "./use_swapped_function";
import { VerdictBanner } from "./verdict_banner";
import { compareQuery, FIRST_ROWS, type Pair } from "./view";

/** A link's metric, scale or region may not suit these runs. */
function Refusal({ pair, problem }: { pair: Pair; problem: Problem }): VNode {
  const link = compareHref(pair.baseline.id, pair.candidate.id);
  return (
    <Empty
      title={problem.message}
      actions={<Button label="Compare with the defaults" href={link} />}
    >
      <Remedy text={problem.remedy} />
    </Empty>
  );
}

function Result(pair: Pair): VNode {
  const path = withQuery("compare", { ...compareQuery(pair.route), limit: FIRST_ROWS });
  const resource = useResource<Comparison>(path, { keepsPrevious: true, takesTurns: true });
  const isFinding = useSwappedFunction(pair.route);
  const { metric } = pair.route.params;
  if (resource.error?.status === 400 || resource.error?.problem.field === "region")
    return <Refusal pair={pair} problem={resource.error.problem} />;
  if (isFinding) return <Loading />;
  return (
    <Loaded resource={resource}>
      {(comparison) => (
        <>
          <VerdictBanner isStale={resource.isStale} comparison={comparison} pair={pair} />
          <CompareTabs
            isStale={resource.isStale}
            comparison={comparison}
            pair={{
              ...pair,
              sampledMetric: comparison.metric.name === metric ? metric : undefined,
            }}
          />
        </>
      )}
    </Loaded>
  );
}

function Pending({ baseline, candidate }: Pair): VNode {
  const isHopeless = [baseline, candidate].some((run) => !run.has_data && !isActive(run));
  return (
    <div class="stack">
      <p class="muted">
        {isHopeless
          ? "A run that recorded nothing cannot be compared. Open it to run it again, or choose another above."
          : "The comparison appears here as soon as both runs have ended."}
      </p>
      <div class="pair">
        <PendingSide side="baseline" run={baseline} />
        <PendingSide side="candidate" run={candidate} />
      </div>
    </div>
  );
}

function PairView(pair: Pair): VNode {
  const { baseline, candidate, route } = pair;
  const isReady = [baseline, candidate].every((run) => run.has_data && !isActive(run));
  useTitle(`${runTitle(baseline)} vs ${runTitle(candidate)}`);
  useShortcut("w", () => navigate(swapHref(route)));
  return (
    <>
      <header class="page-header compare-header">
        <h1>Comparison</h1>
        <RunChoice side="baseline" pair={pair} />
        <Button look="icon" icon="swap" label="Swap" title="Swap (w)" href={swapHref(route)} />
        <RunChoice side="candidate" pair={pair} />
        {isReady && <ExportButton path="compare" query={compareQuery(route)} />}
      </header>
      {isReady ? (
        <Result key={`${baseline.id} ${candidate.id}`} {...pair} />
      ) : (
        <Pending {...pair} />
      )}
    </>
  );
}

function FollowedPair({ ids, route }: { ids: [number, number]; route: Route }): VNode {
  const first = useRun(ids[0]);
  const second = useRun(ids[1]);
  return (
    <Loaded resource={first}>
      {(baseline) => (
        <Loaded resource={second}>
          {(candidate) => <PairView baseline={baseline} candidate={candidate} route={route} />}
        </Loaded>
      )}
    </Loaded>
  );
}

export function ComparePage({ route }: { route: Route }): VNode {
  const baseline = parseId(route.params.baseline);
  const candidate = parseId(route.params.candidate);
  if (baseline !== null && candidate !== null) {
    return <FollowedPair ids={[baseline, candidate]} route={route} />;
  }
  const pick = <Button label="Pick runs" href={href("tasks", { pick: baseline ?? candidate })} />;
  return <Empty title="A comparison needs two runs" actions={pick} />;
}
