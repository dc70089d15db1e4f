// The ways to group the hotspot table, and how each names its rows.
import type { Column } from "../api/columns";
import type { GroupRow } from "../api/explore";
import { sortValue } from "./columns";
import { joinFacts } from "./format";
import { WAIT_LABELS, weighsWaits } from "./metrics";
import { baseName, placeName } from "./names";
import { reasonOf } from "./reasons";
import { type Sort, searchBy, sortRows } from "./rows";
import { describeThread, threadName } from "./tracks";

export interface Grouping {
  /** As in the API and the URL. */
  by: string;
  label: string;
  noun: string;
  nouns: string;
  /** Whether a row is a part of the code. Otherwise it holds whole stacks, so self is total. */
  isCode: boolean;
  /** Whether a row belongs to one function, and so opens straight into its stacks. */
  isFunction: boolean;
  name: (row: GroupRow) => string;
  detail?: (row: GroupRow, isRepeated: boolean) => string;
}

export const BY_FUNCTION: Grouping = {
  by: "function",
  label: "Function",
  noun: "function",
  nouns: "functions",
  isCode: true,
  isFunction: true,
  name: (row) => row.function ?? "",
};

function group(by: string, label: string, noun: string): Omit<Grouping, "name"> {
  const nouns = noun.endsWith("s") ? `${noun}es` : `${noun}s`;
  return { by, label, noun, nouns, isCode: false, isFunction: false };
}

export const GROUPINGS: Grouping[] = [
  BY_FUNCTION,
  {
    ...group("line", "Source line", "line"),
    isCode: true,
    isFunction: true,
    name: BY_FUNCTION.name,
  },
  {
    ...group("file", "File", "file"),
    isCode: true,
    name: (row) => (row.file ? baseName(row.file) : `[no source: ${row.module}]`),
    detail: (row) => row.file?.slice(0, -baseName(row.file).length) ?? "",
  },
  {
    ...group("module", "Module", "module"),
    isCode: true,
    name: (row) => row.module ?? "[no module]",
  },
  { ...group("thread", "Thread", "thread"), name: threadName, detail: describeThread },
  {
    ...group("process", "Process", "process"),
    name: (row) => row.process || (row.pid == null ? "[no process]" : "[unnamed]"),
    detail: (row, isRepeated) =>
      joinFacts(
        row.pid != null && `process ${row.pid}`,
        isRepeated && `execution ${row.execution}`,
      ),
  },
  {
    ...group("cpu", "CPU", "CPU"),
    name: (row) => (row.cpu == null ? "[no CPU]" : `CPU ${row.cpu}`),
  },
  {
    ...group("reason", "Reason", "reason"),
    name: ({ reason }) => (reason ? reasonOf(reason).label : "[no reason]"),
    detail: ({ reason }) => reasonOf(reason ?? "").help,
  },
  {
    ...group("syscall", "System call", "system call"),
    name: (row) => row.syscall ?? "[no system call]",
  },
  { ...group("lock", "Lock", "lock"), name: (row) => row.lock ?? "[no lock]" },
];

/** Those worth offering under a metric. */
export function groupingsFor(metric: string, current: Grouping): Grouping[] {
  return GROUPINGS.filter(
    (grouping) => grouping === current || weighsWaits(metric) || !WAIT_LABELS.includes(grouping.by),
  );
}

export function groupingOf(by: string | undefined): Grouping {
  return GROUPINGS.find((grouping) => grouping.by === by) ?? BY_FUNCTION;
}

/** The orders that the server knows too. */
export const SORT_KEYS = ["name", "self", "total", "samples", "module", "file"];

export function sortGroups(
  rows: GroupRow[],
  grouping: Grouping,
  sort: Sort,
  columns: Column[] = [],
): GroupRow[] {
  const column = SORT_KEYS.includes(sort.key)
    ? undefined
    : columns.find(({ name }) => name === sort.key);
  const value = (row: GroupRow): string | number => {
    if (column) return sortValue(column, row, sort.isDescending);
    if (sort.key === "name") return grouping.name(row);
    if (sort.key === "module") return row.module ?? "";
    if (sort.key === "file") return placeName(row.file, row.line);
    return sort.key === "total" || sort.key === "samples" ? row[sort.key] : row.self;
  };
  return sortRows(rows, value, sort.isDescending);
}

export function searchGroups(rows: GroupRow[], grouping: Grouping, search: string): GroupRow[] {
  return searchBy(rows, search, (row) => [
    grouping.name(row),
    row.module,
    grouping.isFunction ? placeName(row.file, row.line) : row.file,
    row.process,
    row.pid,
    row.tid,
  ]);
}
