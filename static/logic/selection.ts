// Which samples of a run count, and how their stacks are reshaped. It all lives in the URL.
import { type ParamChanges, type Params, parseId } from "./route";

/** These leave samples out. */
const NARROWING = ["execution", "from_ns", "to_ns", "threads", "focus", "drop", "labels", "region"];
/** These change stacks, and keep the total. */
const RESHAPING = ["hide", "fold_inlined", "fold_libraries", "recursion"];
const FILTERS = [...NARROWING, ...RESHAPING];

/** Changes that remove every filter. The metric is not one, nor is `idle`. */
export const NO_FILTERS: ParamChanges = Object.fromEntries(FILTERS.map((name) => [name, null]));

/** The parameters that every query and every tab gets. */
export function selectionOf(params: Params): ParamChanges {
  return Object.fromEntries(["metric", "idle", ...FILTERS].map((name) => [name, params[name]]));
}

export function isNarrowed(params: Params): boolean {
  return NARROWING.some((name) => params[name]);
}

export function isFiltered(params: Params): boolean {
  return FILTERS.some((name) => params[name]);
}

/** The ids of a list such as `3,17`, each once. */
export function parseIds(list: string | undefined): number[] {
  const ids = (list ?? "").split(",").map((part) => parseId(part.trim()));
  return [...new Set(ids)].filter((id) => id !== null);
}

export function withId(list: string | undefined, id: number): string {
  return [...new Set([...parseIds(list), id])].join(",");
}

export function withoutId(list: string | undefined, id: number): string {
  return parseIds(list)
    .filter((other) => other !== id)
    .join(",");
}

export interface Label {
  key: string;
  /** Empty for samples that lack the key. */
  value: string;
}

/** Splits at commas outside brackets, as the server does, so that C++ names stay whole. */
function splitList(list: string): string[] {
  const items = [""];
  let depth = 0;
  for (const character of list) {
    if ("<({[".includes(character)) depth++;
    else if (">)}]".includes(character) && depth > 0) depth--;
    if (character === "," && depth === 0) items.push("");
    else items[items.length - 1] += character;
  }
  return items;
}

/** The labels of a list such as `reason=lock,disk,syscall=futex`, where `disk` is a reason too. */
export function labelsOf(list: string | undefined): Label[] {
  let key = "";
  return splitList(list ?? "")
    .filter((item) => item.trim())
    .map((item) => {
      const equals = item.indexOf("=");
      if (equals >= 0) key = item.slice(0, equals).trim();
      return { key, value: item.slice(equals + 1).trim() };
    });
}

export function writeLabels(labels: Label[]): string {
  return labels.map(({ key, value }) => `${key}=${value}`).join(",");
}

export function hasLabel(list: string | undefined, label: Label): boolean {
  return labelsOf(list).some(({ key, value }) => key === label.key && value === label.value);
}

/** The label takes the place of others of its key. */
export function withLabel(list: string | undefined, label: Label): string {
  return writeLabels([...labelsOf(list).filter(({ key }) => key !== label.key), label]);
}

export function withoutLabel(list: string | undefined, label: Label): string {
  return writeLabels(
    labelsOf(list).filter(({ key, value }) => key !== label.key || value !== label.value),
  );
}

export function toggleLabel(list: string | undefined, label: Label): string {
  return (hasLabel(list, label) ? withoutLabel : withLabel)(list, label);
}

export type FunctionFilter = "focus" | "hide" | "drop";

/** Applies a filter to a function, in place of any other that it is under. */
export function filterFunction(params: Params, filter: FunctionFilter, id: number): ParamChanges {
  const isOther = (name: string): boolean => parseId(params[name]) !== id;
  const others = {
    focus: isOther("focus") ? params.focus : null,
    hide: withoutId(params.hide, id),
    drop: withoutId(params.drop, id),
  };
  if (filter === "focus") return { ...others, focus: id, function: id };
  // The function leaves every view, so it cannot stay selected.
  const selected = isOther("function") ? params.function : null;
  return { ...others, [filter]: withId(params[filter], id), function: selected };
}
