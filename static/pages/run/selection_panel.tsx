import type { VNode } from "preact";
import type { ThreadTimeline } from "../../api/explore";
import { Icon } from "../../components/icon";
import { usePreference } from "../../hooks/use_preference";
import { useShortcut } from "../../hooks/use_shortcut";
import { parseId } from "../../logic/route";
import { Timeline } from "../timeline/timeline";
import { FilterBar } from "./filter_bar";
import { FunctionKeys } from "./function_menu";
import { useResult, type ViewProps } from "./view";

/** Stands above each view that explores a run: the filter bar, the timeline and their keys. */
export function SelectionPanel(view: ViewProps): VNode {
  const { route } = view;
  // Only the selection's total and its names are wanted here.
  const query = { buckets: 1, limit: 1 };
  const overview = useResult<ThreadTimeline>(view, "timeline", query, { keepsPrevious: true });
  const [closed, setClosed] = usePreference("perfboard.timeline-closed");
  const toggle = (): void => setClosed(closed ? null : "true");
  useShortcut("l", toggle);

  const hasTimes = overview.data?.duration_ns !== null;
  const selected = parseId(route.params.function);
  return (
    <section class="card selection-panel" aria-label="Selection">
      <FilterBar route={route} overview={overview}>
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
      {!closed && hasTimes && <Timeline {...view} />}
      <FunctionKeys view={view} functionId={selected} />
    </section>
  );
}
