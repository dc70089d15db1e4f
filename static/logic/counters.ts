// A run's counted metrics, as the Counters tab groups, words and charts them.
import type {
  ByName,
  CountedEvent,
  CountedMetric,
  Counters,
  MetricCategory,
  MetricDefinition,
} from "../api/counters";
import { formatCount, formatShare, formatValue, type Maybe, UNKNOWN } from "./format";
import type { ChartUnit } from "./series";

/** The category of the events that a task named. No metric set can have this name. */
export const NAMED_EVENTS = "(events)";

const PLAIN_UNITS = ["share", "ratio", "count", "ns", "bytes"];

/** The words that follow a value, such as "per 1000 instructions". */
export function unitWords(unit: string): string {
  return PLAIN_UNITS.includes(unit) ? "" : unit;
}

/** Without the unit's words. What is not zero never reads as zero. */
export function formatMetric(value: Maybe, unit: string): string {
  if (value == null) return UNKNOWN;
  const size = Math.abs(value);
  if (unit === "share" && size > 0 && size < 0.01) return `${smallNumber(100 * value)}%`;
  if (["share", "ns", "bytes"].includes(unit) || size >= 999.5) return formatValue(value, unit);
  if (unit === "count" && Number.isInteger(value)) return formatCount(value);
  return size < 0.1 ? smallNumber(value) : value.toPrecision(size < 1 ? 2 : 3);
}

function smallNumber(value: number): string {
  const size = Math.abs(value);
  if (size > 0 && size < 0.001) return value < 0 ? ">-0.001" : "<0.001";
  return String(Number(value.toPrecision(2)));
}

export function metricText(value: Maybe, unit: string): string {
  return `${formatMetric(value, unit)} ${value == null ? "" : unitWords(unit)}`.trim();
}

export function isHigh({ value, high }: CountedMetric): boolean {
  return value !== null && high !== null && value >= high;
}

function eventAsMetric(event: CountedEvent): CountedMetric {
  const { name, value } = event;
  const definition = { category: NAMED_EVENTS, label: name, formula: name };
  return { ...event, ...definition, better: null, high: null, events: [{ name, value }] };
}

export function isCounted({ state }: { state: string }): boolean {
  return state !== "unavailable";
}

/** The named events as a category like the others. Those with nothing to show come last. */
export function categoriesOf({ categories, events }: Counters): MetricCategory[] {
  const named = events.filter(({ chosen }) => chosen).map(eventAsMetric);
  const all = [
    { name: NAMED_EVENTS, label: "Events by name", meaning: null, metrics: named },
    ...categories,
  ].filter(({ metrics }) => metrics.length > 0);
  const hasFigures = ({ metrics }: MetricCategory): boolean => metrics.some(isCounted);
  return [...all.filter(hasFigures), ...all.filter((category) => !hasFigures(category))];
}

/** A metric's part of what was counted for a thread, for an execution or over time. */
export function partOf<Value>(all: ByName<Value>, metric: MetricDefinition): Value | undefined {
  const values = metric.category === NAMED_EVENTS ? all.events : all.metrics;
  return Object.hasOwn(values, metric.name) ? values[metric.name] : undefined;
}

export function eventsOf(counters: Counters, { events }: CountedMetric): CountedEvent[] {
  return events.flatMap(({ name, value }) => {
    const event = counters.events.find((each) => each.name === name);
    // An event may be in several groups, and the formula took its count from one.
    return event ? { ...event, value } : [];
  });
}

/** "simulated", or "estimated from 40.0% of the time". Null for what was measured. */
export function caveatOf(source: string, events: CountedEvent[]): string | null {
  if (source === "simulated") return source;
  if (source !== "estimated") return null;
  const coverage = Math.min(...events.map((event) => event.coverage ?? 1));
  return coverage < 1 ? `estimated from ${formatShare(coverage)} of the time` : source;
}

/** Items with one key together, in the order in which the keys first appear. */
export function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): [string, Item[]][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    group.push(item);
    groups.set(keyOf(item), group);
  }
  return [...groups];
}

export interface MissRow {
  metric: CountedMetric;
  /** What was tried, such as "L1 loads". */
  label: string;
  all: number;
  misses: number;
}

/** Both sides of a miss ratio, if its formula divides one event by another or by a sum. */
export function missRow(metric: CountedMetric): MissRow[] {
  const subject = /^(.+) miss ratio$/i.exec(metric.label)?.[1];
  const [, above, below] = /^(\S+) \/ (\S+|\(\S+(?: \+ \S+)+\))$/.exec(metric.formula.trim()) ?? [];
  if (!subject || !above || !below || metric.unit !== "share") return [];
  const countOf = (event: string): number =>
    metric.events.find(({ name }) => name === event)?.value ?? Number.NaN;
  const terms = below.replace(/^\((.*)\)$/, "$1").split(" + ");
  const all = terms.reduce((sum, term) => sum + countOf(term), 0);
  const misses = countOf(above);
  const label = subject.replace(/\b(load|store|read|write)$/, "$&s").replace(/\bbranch$/i, "$&es");
  return all > 0 && misses >= 0 ? [{ metric, label, all, misses }] : [];
}

/** The metrics that can share an axis, with a title. Bare ratios have nothing in common. */
export function chartGroups<Metric extends MetricDefinition>(
  metrics: Metric[],
): { title: string; unit: string; metrics: Metric[] }[] {
  const titles: Record<string, string> = { count: "Counts", ns: "Times", bytes: "Sizes" };
  return groupBy(metrics, ({ unit }) => unit)
    .filter(([unit, alike]) => unit === "share" || (unit !== "ratio" && alike.length > 1))
    .map(([unit, alike]) => {
      const areMisses = alike.every(({ label }) => /miss ratio$/i.test(label));
      const ofShares = areMisses ? "Miss ratios" : "Shares";
      const title = unit === "share" ? ofShares : Object.hasOwn(titles, unit) && titles[unit];
      return { title: title || unit.replace(/^p/, "P"), unit, metrics: alike };
    });
}

/** How a metric's values over time are drawn. There, what adds up is for each second. */
export function timeUnit(unit: string): { unit: ChartUnit; divisor: number; words: string } {
  if (unit === "share") return { unit, divisor: 1, words: "" };
  if (unit === "ns") return { unit: "number", divisor: 1e9, words: "seconds per second" };
  if (unit === "bytes") return { unit: "bytes/s", divisor: 1, words: "" };
  if (unit === "count" || unit === "per second") return { unit: "count/s", divisor: 1, words: "" };
  return { unit: "number", divisor: 1, words: unitWords(unit) };
}

/** The colour of a metric's change: none within the noise, or where neither way is better. */
export function metricTone(better: string | null, change: number, isSignificant: boolean): string {
  if (!isSignificant || change === 0) return "neutral";
  if (better === null) return "plain";
  return change < 0 === (better === "lower") ? "better" : "worse";
}
