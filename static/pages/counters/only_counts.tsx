import type { VNode } from "preact";
import { Button } from "../../components/button";
import { Empty } from "../../components/states";
import { tabHref, type ViewProps } from "../run/view";
import { useHotspotTask } from "./use_hotspot_task";

/** Stands in for a view that needs samples, in a run that only counted. */
export function OnlyCounts(view: ViewProps): VNode {
  const { start, isBusy, dialogs } = useHotspotTask(view);
  const actions = (
    <>
      <Button
        look="primary"
        icon="play"
        label="Find the hot functions"
        disabled={isBusy}
        onClick={() => start()}
      />
      <Button label="See the counters" href={tabHref(view, "counters")} />
      {dialogs}
    </>
  );
  return (
    <Empty title="This run has counts, and no samples" actions={actions}>
      Functions and lines come from a hotspot run of the same target. For those of one event, click
      it among the counters.
    </Empty>
  );
}
