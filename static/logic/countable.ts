// The form's choice of metrics and events, which is kept as the text that a user could type.
import type { Countability, Countable, CountableCategory, CountableMetric } from "../api/countable";

/** As the server divides them: at commas and spaces, but not between a pair of slashes. */
const NAME = /(?:[^\s,"'/]|\/[^/]*\/|\/)+/g;
const MOST_SUGGESTIONS = 40;

export function namesIn(text: string): string[] {
  return text.match(NAME) ?? [];
}

function isSame(first: string, second: string): boolean {
  return first.toLowerCase() === second.toLowerCase();
}

export function hasName(text: string, name: string): boolean {
  return namesIn(text).some((each) => isSame(each, name));
}

function replaceNames(text: string, removed: string[], added: string[]): string {
  const kept = namesIn(text).filter((each) => !removed.some((name) => isSame(each, name)));
  return [...kept, ...added].join(", ");
}

/** A category takes the place of its single metrics. */
export function toggleCategory(
  text: string,
  { name }: CountableCategory,
  metrics: CountableMetric[],
): string {
  const names = [name, ...metrics.map((metric) => metric.name)];
  return replaceNames(text, names, hasName(text, name) ? [] : [name]);
}

/** Taking one out of a chosen category leaves the `others` of that category. */
export function toggleMetric(
  text: string,
  { name, category }: CountableMetric,
  others: CountableMetric[],
): string {
  if (!hasName(text, category))
    return replaceNames(text, [name], hasName(text, name) ? [] : [name]);
  const rest = others.map((metric) => metric.name).filter((each) => each !== name);
  return replaceNames(text, [category, name, ...rest], rest);
}

export type Simulation = "on" | "possible" | "impossible";

export interface Prospect {
  state: "counted" | "simulated" | "needs-simulation" | "unavailable";
  reason: string | null;
}

/** What would come of choosing a category, a metric or an event. */
export function prospectOf(item: Countability, simulation: Simulation): Prospect {
  if (simulation === "on") {
    return item.can_simulate
      ? { state: "simulated", reason: null }
      : { state: "unavailable", reason: "A simulation does not give this." };
  }
  if (item.available) return { state: "counted", reason: null };
  const helps = item.can_simulate && simulation === "possible";
  return { state: helps ? "needs-simulation" : "unavailable", reason: item.reason };
}

/** Ways to complete the last name, each as the whole text that it would make. */
export function eventSuggestions(
  text: string,
  { events }: Countable,
  simulation: Simulation,
): { text: string; meaning: string | null }[] {
  const last = /[\s,]$/.test(text) ? "" : (namesIn(text).at(-1) ?? "");
  if (!text.endsWith(last)) return [];
  const before = text.slice(0, text.length - last.length);
  return events
    .filter(({ name }) => name.toLowerCase().includes(last.toLowerCase()))
    .filter((event) => ["counted", "simulated"].includes(prospectOf(event, simulation).state))
    .filter(({ name }) => !hasName(text, name))
    .slice(0, MOST_SUGGESTIONS)
    .map(({ name, meaning }) => ({ text: before + name, meaning }));
}

/** The typed events that are known not to work, each with the reason. */
export function eventObstacles(
  text: string,
  { events }: Countable,
  simulation: Simulation,
): [name: string, reason: string][] {
  return events
    .filter(({ name }) => hasName(text, name))
    .flatMap((event): [string, string][] => {
      const { reason } = prospectOf(event, simulation);
      return reason ? [[event.name, reason]] : [];
    });
}
