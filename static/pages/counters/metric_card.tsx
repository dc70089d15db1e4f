import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { CountedEvent, CountedMetric, Counters } from "../../api/counters";
import { Badge, Bar, Tag } from "../../components/labels";
import { SeriesChart } from "../../components/series_chart";
import {
  caveatOf,
  eventsOf,
  formatMetric,
  isHigh,
  metricText,
  partOf,
  timeUnit,
  unitWords,
} from "../../logic/counters";
import { capitalize, formatCount, sentence } from "../../logic/format";
import { type CountersView, EventLink } from "./event_link";

function OverTime({
  counters,
  metric,
}: {
  counters: Counters;
  metric: CountedMetric;
}): VNode | null {
  const axis = counters.over_time;
  const { unit, divisor, words } = timeUnit(metric.unit);
  const lines = useMemo(() => {
    const values = (axis && partOf(axis, metric)) ?? [];
    const scaled = values.map((value) => (value === null ? null : value / divisor));
    return [{ label: metric.label, color: "accent", values: scaled }];
  }, [axis, metric]);
  if (!axis || !lines[0]?.values.some((value) => value !== null)) return null;
  return (
    <div class="metric-over-time" title={words}>
      <SeriesChart title={metric.label} axis={axis} lines={lines} unit={unit} />
    </div>
  );
}

function EventCounts({ events, ...props }: CountersView & { events: CountedEvent[] }): VNode {
  const most = Math.max(...events.map(({ value }) => value ?? 0));
  const hasBars = events.length > 1 && events.every(({ unit }) => unit === events[0]?.unit);
  return (
    <ul class="event-counts" aria-label="Events">
      {events.map((event) => (
        <li key={event.name}>
          <EventLink {...props} event={event} />
          <Bar share={hasBars ? (event.value ?? 0) / most : 0} look="soft" />
          <span title={formatCount(event.value)}>{metricText(event.value, event.unit)}</span>
        </li>
      ))}
    </ul>
  );
}

/** One metric: its value, how that came about, and what it means. */
export function MetricCard({ metric, ...props }: CountersView & { metric: CountedMetric }): VNode {
  const { label, value, unit, formula, spread, note, meaning } = metric;
  const events = eventsOf(props.counters, metric);
  const caveat = caveatOf(metric.source, events);
  return (
    <section class="metric-card" aria-label={label}>
      <h3>{label}</h3>
      <p class="metric-value">
        {value === null ? (
          <span class="muted">undefined</span>
        ) : (
          <>
            <strong class="stat-value">{formatMetric(value, unit)}</strong>
            {unitWords(unit) && <span class="muted">{unitWords(unit)}</span>}
          </>
        )}
        {isHigh(metric) && (
          <span title={`From ${metricText(metric.high, unit)} on, it deserves a look.`}>
            <Badge label="High" tone="warning" />
          </span>
        )}
        {caveat && <Tag text={caveat} title={note ?? undefined} />}
      </p>
      {spread && (
        <p class="footnote">
          Executions: {formatMetric(spread.least, unit)} to {formatMetric(spread.most, unit)}, mean{" "}
          {formatMetric(spread.mean, unit)}
        </p>
      )}
      {formula !== events[0]?.name && <code class="metric-formula">= {formula}</code>}
      <EventCounts {...props} events={events} />
      <OverTime counters={props.counters} metric={metric} />
      {note && (!caveat || value === null) && <p class="footnote">{sentence(capitalize(note))}</p>}
      {meaning && <p class="footnote">{meaning}</p>}
    </section>
  );
}
