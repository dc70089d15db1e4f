import type { VNode } from "preact";
import type { ThreadTimeline } from "../../api/explore";
import type { Region } from "../../api/regions";
import { Icon } from "../../components/icon";
import { usePreference } from "../../hooks/use_preference";
import { useShortcut } from "../../hooks/use_shortcut";
import { parseId } from "../../logic/route";
import { isNarrowed, NO_FILTERS } from "../../logic/selection";
import { Timeline } from "../timeline/timeline";
import { useTimeline } from "../timeline/use_timeline";
import { FilterBar } from "./filter_bar";
import { FunctionKeys } from "./function_menu";
import { useResult, type ViewProps } from "./view";

/** What a selection is a share of: the run's cost, without any idle waits that are left out. */
function useWholeCost(view: ViewProps, overview: ThreadTimeline | undefined): number | undefined {
  const omitsIdle = overview?.idle?.included === false;
  const query = { ...NO_FILTERS, buckets: 1, limit: 1 };
  const skips = !omitsIdle || !isNarrowed(view.route.params);
  const unfiltered = useResult<ThreadTimeline>(view, "timeline", query, { skips, goesLast: true });
  if (omitsIdle) return unfiltered.data?.total;
  return overview?.metrics.find(({ name }) => name === overview.metric.name)?.total;
}

/** Stands above each view that explores a run: the filter bar, the timeline and their keys. */
export function SelectionPanel({
  hasFixedMetric,
  regions,
  ...view
}: ViewProps & { hasFixedMetric: boolean; regions: Region[] }): VNode {
  const { route } = view;
  const [closed, setClosed] = usePreference("perfboard.timeline-closed");
  const { tracks, overview, listMoreThreads } = useTimeline(view, !closed);
  const toggle = (): void => setClosed(closed ? null : "true");
  useShortcut("l", toggle);

  const whole = useWholeCost(view, overview.data);
  const hasTimes = overview.data?.duration_ns !== null;
  const selected = parseId(route.params.function);
  return (
    <section class="card selection-panel" aria-label="Selection">
      <FilterBar {...{ hasFixedMetric, route, overview, whole, regions }}>
        {hasTimes ? (
          <button
            type="button"
            class="button is-quiet timeline-toggle"
            aria-expanded={!closed}
            onClick={toggle}
          >
            <Icon name="down" />
            Timeline
          </button>
        ) : (
          <span class="tag" title="The samples have no times">
            no timeline
          </span>
        )}
      </FilterBar>
      {/* The view below reports a failure, which is the selection's. */}
      {!closed && tracks.data?.duration_ns ? (
        <Timeline
          view={view}
          timeline={tracks.data}
          durationNs={tracks.data.duration_ns}
          isStale={tracks.isStale}
          onMore={listMoreThreads}
        />
      ) : null}
      <FunctionKeys view={view} functionId={selected} />
    </section>
  );
}
