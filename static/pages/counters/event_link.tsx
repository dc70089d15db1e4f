import type { VNode } from "preact";
import type { CountedEvent, Counters } from "../../api/counters";
import { joinFacts } from "../../logic/format";
import { tabHref, type ViewProps } from "../run/view";
import type { HotspotTask } from "./use_hotspot_task";

/** What every part of the Counters tab is given. */
export interface CountersView {
  counters: Counters;
  view: ViewProps;
  hotspots: HotspotTask;
}

/** An event's name, which leads to the lines where it happens. */
export function EventLink({
  event,
  view,
  hotspots,
}: CountersView & { event: CountedEvent }): VNode {
  const { name, meaning, value } = event;
  const hint = (effect?: string): string =>
    joinFacts(name, meaning, effect && `Click to ${effect}.`);
  if (value && event.has_samples) {
    const href = tabHref(view, "source", undefined, {
      metric: name,
      function: null,
      hottest: "line",
    });
    return (
      <a class="event-name" href={href} title={hint("open the line with the most")}>
        {name}
      </a>
    );
  }
  if (value && event.can_sample) {
    return (
      <button
        type="button"
        class="event-name link-button"
        title={hint(hotspots.effect)}
        disabled={hotspots.isBusy}
        onClick={() => hotspots.start(name)}
      >
        {name}
      </button>
    );
  }
  return (
    <span class="event-name" title={hint()}>
      {name}
    </span>
  );
}
