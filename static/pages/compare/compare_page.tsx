import type { VNode } from "preact";
import type { Comparison } from "../../api/types";
import { Button } from "../../components/button";
import { Empty, Loaded } from "../../components/states";
import { useResource, useRun } from "../../hooks/use_resource";
import { useTitle } from "../../hooks/use_route";
import { amend, href, parseId, type Route, withQuery } from "../../logic/route";
import { isActive, runTitle } from "../../logic/run_status";
import { PendingSide, SummarySide } from "./sides";
import { CompareTabs } from "./tabs";
import { VerdictBanner } from "./verdict_banner";
import type { Pair } from "./view";

function Result(pair: Pair): VNode {
  const { baseline, candidate, route } = pair;
  const query = { baseline: baseline.id, candidate: candidate.id, metric: route.params.metric };
  const resource = useResource<Comparison>(withQuery("compare", query));
  return (
    <Loaded resource={resource}>
      {(comparison) => (
        <div class="stack comparison">
          <VerdictBanner comparison={comparison} />
          <div class="pair">
            <SummarySide side="baseline" run={baseline} comparison={comparison} />
            <SummarySide side="candidate" run={candidate} comparison={comparison} />
          </div>
          {comparison.rows.length > 0 && <CompareTabs comparison={comparison} pair={pair} />}
        </div>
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
          ? "A run that recorded nothing cannot be compared. Open it to run it again."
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
  const swapped = amend(route, { baseline: candidate.id, candidate: baseline.id });
  useTitle(`${runTitle(baseline)} vs ${runTitle(candidate)}`);
  return (
    <>
      <header class="page-header">
        <h1>Comparison</h1>
        <Button icon="swap" label="Swap" href={swapped} />
      </header>
      {isReady ? <Result {...pair} /> : <Pending {...pair} />}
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
