// What the views of marked regions work out.
import type { ComparedRegion, RegionPart, Sourced } from "../api/regions";
import { capitalize, sentence } from "./format";
import { RUNNING, STALLED } from "./reasons";
import type { Part } from "./wait_rows";

/** The parts that a bar has room for. */
export function barParts(parts: RegionPart[]): Part[] {
  return parts.flatMap(({ name, ns }): Part[] => (ns ? [[name, ns]] : []));
}

/** The share of the wall time on a CPU, stalls included. */
export function runningShare(parts: RegionPart[]): number | null {
  const shareOf = (name: string): number | null =>
    parts.find((part) => part.name === name)?.share ?? null;
  const running = shareOf(RUNNING.name);
  return running === null ? null : Math.min(1, running + (shareOf(STALLED.name) ?? 0));
}

/** A sentence for each note, with the names of the figures that it is about. */
export function caveatsOf(figures: [name: string, figure: Sourced][]): string[] {
  const names = new Map<string, string[]>();
  for (const [name, { note, source }] of figures) {
    if (note && source !== "measured") names.set(note, [...(names.get(note) ?? []), name]);
  }
  return [...names].map(([note, list]) => `${list.join(", ")}: ${sentence(capitalize(note))}`);
}

/** Only such a region can be judged. */
export function isInBoth(region: ComparedRegion): boolean {
  return Boolean(region.baseline_details && region.candidate_details);
}
