// The filters of a URL, in words.
import type { ThreadTimeline } from "../api/explore";
import { capitalize, plural } from "./format";
import { reasonOf } from "./reasons";
import { type ParamChanges, type Params, parseId } from "./route";
import { labelsOf, parseIds, withoutId, withoutLabel } from "./selection";
import { formatInstant, formatRange } from "./time_range";
import { threadName } from "./tracks";

/** More threads than this share a chip. */
const MOST_THREAD_CHIPS = 2;

export interface Chip {
  kind: string;
  text: string;
  /** The whole of it, where `text` sums up. */
  title?: string;
  isFunction?: boolean;
  removal: ParamChanges;
}

/** Where the names come from. Without them, as when a link names what the run lacks, ids stand in. */
type Names = Pick<ThreadTimeline, "functions" | "threads"> | undefined;

function describeTime(params: Params): string {
  const from = parseId(params.from_ns);
  const to = parseId(params.to_ns);
  if (to !== null && (from !== null || !params.from_ns))
    return formatRange({ from: from ?? 0, to });
  if (from === null || params.to_ns) return `${params.from_ns ?? ""}–${params.to_ns ?? ""}`;
  return `from ${formatInstant(from)}`;
}

function threadChips(list: string | undefined, names: Names): Chip[] {
  const ids = parseIds(list);
  const known = new Map(names?.threads.map((thread) => [thread.thread_id, thread]));
  const nameOf = (id: number): string => {
    const thread = known.get(id);
    return thread ? `${threadName(thread)} ${thread.tid ?? ""}`.trim() : `#${id}`;
  };
  if (ids.length <= MOST_THREAD_CHIPS) {
    return ids.map((id) => ({
      kind: "Thread",
      text: nameOf(id),
      removal: { threads: withoutId(list, id) },
    }));
  }
  const title = ids.map(nameOf).join(", ");
  return [{ kind: "Only", text: plural(ids.length, "thread"), title, removal: { threads: null } }];
}

function functionChips(params: Params, name: string, kind: string, names: Names): Chip[] {
  return parseIds(params[name]).map((id) => ({
    kind,
    text: names?.functions.find(({ function_id }) => function_id === id)?.function ?? `#${id}`,
    isFunction: true,
    removal: { [name]: withoutId(params[name], id) },
  }));
}

export function labelChips(list: string | undefined): Chip[] {
  return labelsOf(list).map((label) => {
    const { key, value } = label;
    const text = (key === "reason" ? reasonOf(value).label : value) || "none";
    return {
      kind: key === "syscall" ? "System call" : capitalize(key),
      text,
      title: text,
      removal: { labels: withoutLabel(list, label) },
    };
  });
}

export function regionChips(name: string | undefined): Chip[] {
  return name ? [{ kind: "Region", text: name, title: name, removal: { region: null } }] : [];
}

/** A chip for each filter that has no control of its own in the bar. */
export function chipsOf(params: Params, names: Names): Chip[] {
  const time = {
    kind: "Time",
    text: describeTime(params),
    removal: { from_ns: null, to_ns: null },
  };
  return [
    ...regionChips(params.region),
    ...(params.from_ns || params.to_ns ? [time] : []),
    ...threadChips(params.threads, names),
    ...labelChips(params.labels),
    ...functionChips(params, "focus", "Focus", names),
    ...functionChips(params, "drop", "Dropped", names),
    ...functionChips(params, "hide", "Hidden", names),
  ];
}
