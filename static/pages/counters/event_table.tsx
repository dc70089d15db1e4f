import type { VNode } from "preact";
import { Tag } from "../../components/labels";
import { Panel } from "../../components/panel";
import { caveatOf, isCounted, metricText } from "../../logic/counters";
import { formatCount, joinFacts } from "../../logic/format";
import { type CountersView, EventLink } from "./event_link";

/** Every event with its exact count. */
export function EventTable(props: CountersView): VNode | null {
  const { events, sets, cpu } = props.counters;
  const counted = events.filter(isCounted);
  if (counted.length === 0) return null;
  const origin = joinFacts(sets.length > 0 && `Metric sets: ${sets.join(", ")}`, cpu);
  return (
    <Panel title="All events" aside={origin}>
      <div class="scroller">
        <table class="event-table">
          <thead>
            <tr>
              <th>Event</th>
              <th class="numeric">Count</th>
              <th>Source</th>
              <th class="from-medium">Meaning</th>
            </tr>
          </thead>
          <tbody>
            {counted.map((event) => {
              const { name, value, unit, source, note } = event;
              const caveat = caveatOf(source, [event]);
              return (
                <tr key={name}>
                  <td>
                    <EventLink {...props} event={event} />
                  </td>
                  <td class="numeric">
                    {unit === "count" ? formatCount(value) : metricText(value, unit)}
                  </td>
                  <td class="muted">
                    {caveat ? <Tag text={caveat} title={note ?? ""} /> : source}
                  </td>
                  <td class="muted from-medium">{joinFacts(event.meaning, !caveat && note)}</td>
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
    </Panel>
  );
}
