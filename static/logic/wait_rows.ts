// The rows of the tables of waits.
import type { ThreadTimes, WaitGroup, WaitingThread, WaitSite } from "../api/waits";
import { plural } from "./format";
import { BLOCKED, byStackingOrder, IDLE, LOST, RUNNING, reasonOf } from "./reasons";
import { type Sort, sortRows } from "./rows";

export type GroupKey = "reason" | "lock" | "syscall";

export interface WaitRow {
  key: string;
  /** The value of the label that the row's group stands for. */
  name: string;
  group: WaitGroup;
  kind: "group" | "site" | "note";
  /** A group's is its heaviest, unless its sites are listed below it. */
  site?: WaitSite;
  /** Undefined if there is nothing to open. */
  isOpen?: boolean;
  note?: string;
}

export function siteKey({ function_id, file, line, reason }: WaitSite): string {
  return `${function_id} ${file}:${line} ${reason}`;
}

/** Whether the selection leaves all of its waits out, so that it has no figures to show. */
export function isAllIdle({ total, idle_ns }: WaitGroup): boolean {
  return total === 0 && idle_ns > 0;
}

/** A row for each group, and below an open one a row for each of its call sites. */
export function waitRows(
  groups: WaitGroup[],
  by: GroupKey,
  isOpen: (name: string, index: number) => boolean,
): WaitRow[] {
  return groups.flatMap((group, index): WaitRow[] => {
    const name = group[by] ?? "";
    const row: WaitRow = { key: name, name, group, kind: "group", site: group.sites[0] };
    if (group.site_count < 2) return [row];
    if (!isOpen(name, index)) return [{ ...row, isOpen: false }];

    const rest = group.site_count - group.sites.length;
    const note = `${plural(rest, "lighter call site")} left out`;
    return [
      { ...row, site: undefined, isOpen: true },
      ...group.sites.map(
        (site): WaitRow => ({ ...row, key: `${name}\n${siteKey(site)}`, kind: "site", site }),
      ),
      ...(rest > 0 ? [{ key: `${name}\n`, name, group, kind: "note" as const, note }] : []),
    ];
  });
}

/** Time in one state, or for one reason. */
export type Part = [name: string, ns: number];

export function stackedParts(times: Record<string, number>): Part[] {
  return Object.entries(times)
    .filter(([, ns]) => ns > 0)
    .sort(([a], [b]) => byStackingOrder(a, b));
}

/** The blocked time that holds the program up. */
export function blockedNs({ blocked_ns, idle_ns }: ThreadTimes): number {
  return blocked_ns - idle_ns;
}

/** A lifetime by state. Idle time is told apart from the rest of the blocked time. */
export function lifetimeParts(times: ThreadTimes): Part[] {
  return stackedParts({
    [RUNNING.name]: times.running_ns,
    cpu: times.runnable_ns,
    [BLOCKED.name]: blockedNs(times),
    [IDLE.name]: times.idle_ns,
    [LOST.name]: times.unknown_ns,
  });
}

export function mainReason({ reasons }: WaitingThread): string | undefined {
  return stackedParts(reasons).sort(([, a], [, b]) => b - a)[0]?.[0];
}

const THREAD_ORDERS = new Map<string, (thread: WaitingThread) => string | number>([
  ["name", ({ thread, tid }) => `${thread} ${tid}`],
  ["lifetime", (thread) => thread.lifetime_ns],
  ["running", (thread) => thread.running_ns / (thread.lifetime_ns || 1)],
  ["runnable", (thread) => thread.runnable_ns / (thread.lifetime_ns || 1)],
  ["blocked", (thread) => blockedNs(thread) / (thread.lifetime_ns || 1)],
  ["idle", (thread) => thread.idle_ns / (thread.lifetime_ns || 1)],
  ["reason", (thread) => reasonOf(mainReason(thread) ?? "").label],
  ["delay", (thread) => thread.runnable_ns],
  ["mean", (thread) => thread.mean_delay_ns ?? 0],
  ["longest", (thread) => thread.longest_delay_ns ?? 0],
]);

/** By the time that they waited, unless the key names another column. */
export function sortThreads(threads: WaitingThread[], sort: Sort): WaitingThread[] {
  const value = THREAD_ORDERS.get(sort.key) ?? (({ total }: WaitingThread) => total);
  return sortRows(threads, value, sort.isDescending);
}
