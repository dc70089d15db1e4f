// A run's labels, and the ones that narrow a history. In a URL they are KEY=VALUE lines.
import type { LabelChoice, Labels } from "../api/uploads";

const HASH_DIGITS = 10;
const MOST_FILTERS = 3;

export function labelLines(labels: Labels): string {
  return Object.entries(labels)
    .map(([key, value]) => `${key}=${value}`)
    .join("\n");
}

export function parseLabels(lines: string | undefined): Map<string, string> {
  const pairs = [...(lines ?? "").matchAll(/^([^=\n]+)=(.+)$/gm)];
  return new Map(pairs.map(([, key = "", value = ""]) => [key, value]));
}

/** Sets one key among the lines, or with a blank value removes it. */
export function withLabel(lines: string | undefined, key: string, value: string): string {
  const labels = parseLabels(lines);
  if (value) labels.set(key, value);
  else labels.delete(key);
  return labelLines(Object.fromEntries(labels));
}

/** A commit's hash is known by its start. */
export function shortValue(value: string): string {
  return /^[0-9a-f]{32,}$/.test(value) ? value.slice(0, HASH_DIGITS) : value;
}

/** The keys that are chosen, and a few that split the runs into groups, as a commit does not. */
export function labelFilters(choices: LabelChoice[], chosen: Map<string, string>): LabelChoice[] {
  const makesGroups = ({ key, values }: LabelChoice): boolean =>
    values.length > 1 && (key === "branch" || values.some(({ runs }) => runs > 1));
  const keys = new Set([
    ...choices
      .filter(makesGroups)
      .slice(0, MOST_FILTERS)
      .map(({ key }) => key),
    ...chosen.keys(),
  ]);
  return [...keys].map((key) => {
    const values = choices.find((choice) => choice.key === key)?.values ?? [];
    const value = chosen.get(key);
    const isMissing = value !== undefined && !values.some((each) => each.value === value);
    return { key, values: isMissing ? [{ value, runs: 0 }, ...values] : values };
  });
}
