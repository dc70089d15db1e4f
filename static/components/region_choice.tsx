import type { VNode } from "preact";
import { Select } from "./select";

interface Props {
  regions: { name: string; depth: number }[];
  chosen: string | undefined;
  /** The name is empty for the whole run. */
  onChoose: (name: string) => void;
}

const DEEPEST_INDENT = 8;

/** Filters the views to one of the regions that the program marked, if it marked any. */
export function RegionChoice({ regions, chosen = "", onChoose }: Props): VNode | null {
  if (regions.length === 0) return null;
  const choices = regions.map(({ name, depth }) => ({
    value: name,
    label: "\u00a0\u00a0".repeat(Math.min(depth, DEEPEST_INDENT)) + name,
  }));
  // A link may spell it otherwise, or name one that is not listed.
  if (chosen && !regions.some(({ name }) => name === chosen))
    choices.push({ value: chosen, label: chosen });
  return (
    <span class={chosen ? "filter-control region-choice is-on" : "filter-control region-choice"}>
      <Select
        aria-label="Region"
        choices={[{ value: "", label: "No region" }, ...choices]}
        value={chosen}
        onChoose={onChoose}
      />
    </span>
  );
}
