// A comparison's values and changes, as the page words them.
import type { ComparedCosts, Comparison, Scale, Side } from "../api/comparison";
import { formatChange, formatCount, formatDifference, formatShare, formatValue } from "./format";
import { amend, href, type ParamChanges, type Params, type Route } from "./route";

export type Cost = "self" | "total";

export const SIDES: readonly Side[] = ["baseline", "candidate"];

export function otherSide(side: Side): Side {
  return side === "baseline" ? "candidate" : "baseline";
}

export function costOf(costs: ComparedCosts, side: Side, cost: Cost): number {
  return costs[cost === "self" ? side : (`${side}_total` as const)];
}

export function changeOf(costs: ComparedCosts, cost: Cost): number {
  return costOf(costs, "candidate", cost) - costOf(costs, "baseline", cost);
}

/** Only a change beyond noise is better or worse. */
export function changeTone(change: number, isSignificant: boolean): string {
  if (!isSignificant || change === 0) return "neutral";
  return change < 0 ? "better" : "worse";
}

export interface Wording {
  value: (value: number) => string;
  difference: (difference: number) => string;
  margin: (noise: number) => string;
}

/** Cost for each unit of work can be far below one of anything. Shares differ by points. */
export function wordingOf(unit: string | null, scale: Scale): Wording {
  const isTiny = (value: number): boolean => value > 0 && value < 1 && scale !== "share";
  const value = (amount: number): string => {
    if (scale === "share") return formatShare(amount);
    const digits = String(Number(amount.toPrecision(2)));
    return isTiny(amount) ? formatValue(1, unit).replace("1", digits) : formatValue(amount, unit);
  };
  const size = (amount: number): string => value(Math.abs(amount)).replace("%", " pt");
  const sign = (amount: number): string => formatDifference(Math.sign(amount), null).slice(0, -1);
  return {
    value,
    difference: (difference) => sign(difference) + size(difference),
    margin: (noise) => `± ${size(noise)}`,
  };
}

/** A change against the value before. From ten times on, a factor reads better than a percentage. */
export function relativeChange(change: number, before: number): string {
  const share = change / before;
  return share >= 9 ? `×${formatCount(Math.round(share + 1))}` : formatChange(share);
}

export function scaleLabel(scale: Scale, workUnit: string | null): string {
  const labels = {
    execution: "Per execution",
    share: "Share of the run",
    second: "Per second",
    work: workUnit ? `Per unit of work (${workUnit})` : "Per unit of work",
  };
  return labels[scale];
}

export function isFair(comparison: Comparison): boolean {
  return comparison.verdict !== "not-comparable";
}

/** Places from 0 to 1 on an axis that has zero in its middle and room for the whole interval. */
export function intervalPlaces(change: number, noise: number): [number, number, number] {
  const reach = 1.1 * (Math.abs(change) + noise) || 1;
  const place = (value: number): number => 0.5 + value / (2 * reach);
  return [place(change - noise), place(change), place(change + noise)];
}

/** Ids belong to a pair in its order, so the selected function goes as `swapped`, to be found. */
export function swapHref(route: Route): string {
  const { params } = route;
  return amend(route, {
    baseline: params.candidate,
    candidate: params.baseline,
    baseline_work: params.candidate_work,
    candidate_work: params.baseline_work,
    swapped: params.swapped ? null : params.function,
    function: params.swapped,
    against: null,
    file: null,
    row: null,
    path: null,
  });
}

/** Another run may lack the metric or a work count, so only the tab stays. */
export function replaceRunHref(route: Route, side: Side, run: number): string {
  const { baseline, candidate } = route.params;
  return href(route.path.join("/"), { baseline, candidate, [side]: run });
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

/** The table's parameters for the API, which has names of its own for total cost. */
export function rowQuery({ search, only, sort = "-change" }: Params, cost: Cost): ParamChanges {
  if (cost === "self") return { search: search?.trim(), only, sort };
  return {
    search: search?.trim(),
    only: only === "significant" ? "total-significant" : only,
    sort: sort.replace(/\bchange$/, "total_$&").replace(/\b(baseline|candidate)$/, "$&_total"),
  };
}
