import type { VNode } from "preact";
import { Icon } from "../../components/icon";
import { usePreference } from "../../hooks/use_preference";
import { useShortcut } from "../../hooks/use_shortcut";
import { parseId } from "../../logic/route";
import { Timeline } from "../timeline/timeline";
import { useTimeline } from "../timeline/use_timeline";
import { FilterBar } from "./filter_bar";
import { FunctionKeys } from "./function_menu";
import type { ViewProps } from "./view";

/** Stands above each view that explores a run: the filter bar, the timeline and their keys. */
export function SelectionPanel({
  hasFixedMetric,
  ...view
}: ViewProps & { hasFixedMetric: boolean }): VNode {
  const { route } = view;
  const [closed, setClosed] = usePreference("perfboard.timeline-closed");
  const { tracks, overview, listMoreThreads } = useTimeline(view, !closed);
  const toggle = (): void => setClosed(closed ? null : "true");
  useShortcut("l", toggle);

  const hasTimes = overview.data?.duration_ns !== null;
  const selected = parseId(route.params.function);
  return (
    <section class="card selection-panel" aria-label="Selection">
      <FilterBar hasFixedMetric={hasFixedMetric} route={route} overview={overview}>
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
