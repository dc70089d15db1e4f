import type { ComparedRow } from "../api/types";

export type Cost = "self" | "total";

/** A function's cost in both runs. A side is null where its run never sampled the function. */
export interface Difference extends Omit<ComparedRow, "baseline_total" | "candidate_total"> {
  change: number;
}

/** The rows that have such cost in either run, by largest change. */
export function differences(rows: ComparedRow[], cost: Cost): Difference[] {
  return rows
    .map((row) => {
      const before = (cost === "self" ? row.baseline : row.baseline_total) ?? 0;
      const after = (cost === "self" ? row.candidate : row.candidate_total) ?? 0;
      return {
        ...row,
        baseline: row.baseline_id === null ? null : before,
        candidate: row.candidate_id === null ? null : after,
        change: after - before,
      };
    })
    .filter((row) => row.baseline || row.candidate)
    .sort((a, b) => Math.abs(b.change) - Math.abs(a.change));
}

/** The runs picked for a comparison, from `pick=3,7` in the URL. */
export function parsePicks(text: string | undefined): number[] {
  const ids = (text ?? "").split(",").filter((part) => /^\d{1,15}$/.test(part));
  return [...new Set(ids.map(Number))].slice(0, 2);
}

/** A third pick replaces the second, so that one run can be held against several. */
export function togglePick(picks: number[], run: number): number[] {
  return picks.includes(run) ? picks.filter((id) => id !== run) : [...picks.slice(0, 1), run];
}
