// The events and ratios that stand beside a view's own metric, in words.
import type { Cell, Column, HasValues } from "../api/columns";
import { formatValue, joinFacts, plural, UNKNOWN } from "./format";

/** What the views ask for unless the URL says otherwise: as many as fit. */
export const USUAL_COLUMNS = "auto";

export interface WithColumns {
  metric: { name: string };
  columns?: Column[];
}

const UNITS_WITH_SYMBOLS = ["share", "ratio", "count", "ns", "bytes"];

/** The shown columns, without the one that Self is. */
export function besideColumns({ metric, columns = [] }: WithColumns): Column[] {
  return columns.filter(({ name, shown }) => shown && name !== metric.name);
}

export function cellOf(holder: HasValues | undefined, name: string): Cell | undefined {
  return holder?.values && Object.hasOwn(holder.values, name) ? holder.values[name] : undefined;
}

/** A label that needs its unit's words would not fit a heading. */
export function columnTitle({ name, label, unit }: Column): string {
  if (name === "cpu-time") return "CPU time";
  if (name === "ipc") return "IPC";
  return UNITS_WITH_SYMBOLS.includes(unit) ? label : name;
}

export function columnHint(column: Column): string {
  const { kind, label, unit, formula, source, meaning } = column;
  const name = UNITS_WITH_SYMBOLS.includes(unit) ? label : `${label}, ${unit}`;
  const what = kind === "ratio" ? `${name}: ${formula}` : name;
  const whole = `${cellText(column, column.total)} in the whole selection`;
  return [joinFacts(what, source !== "measured" && source, whole), meaning]
    .filter(Boolean)
    .join("\n");
}

function numberText({ kind, unit }: Column, value: number): string {
  if (kind === "event" || (UNITS_WITH_SYMBOLS.includes(unit) && unit !== "ratio")) {
    return formatValue(value, unit);
  }
  if (value === 0 || Math.abs(value) >= 999.5) return formatValue(Math.round(value), "count");
  return value.toPrecision(Math.abs(value) < 1 ? 2 : 3);
}

export function cellText(column: Column, cell: Cell | undefined): string {
  if (!cell) return "";
  if (cell.value === null) return cell.state === "withheld" ? "?" : UNKNOWN;
  return (cell.state === "rough" ? "~" : "") + numberText(column, cell.value);
}

function stateText(column: Column, { state, margin }: Cell): string {
  if (state === "withheld") return "Too few samples for a ratio";
  if (state === "undefined") return "Undefined: it would divide by zero";
  if (state === "exact") return column.source === "simulated" ? "Simulated" : "From whole counts";
  const chance = margin == null ? "" : ` ±${numberText(column, margin)} by chance`;
  return state === "rough"
    ? `Rough: from few or skidding samples,${chance}`
    : `From samples,${chance}`;
}

function countText(column: Column, holder: HasValues | undefined): string {
  const { value = 0, samples = 0 } = cellOf(holder, column.name) ?? {};
  const basis = column.source === "simulated" ? "simulated" : plural(samples, "sample");
  return `${column.name}: ${formatValue(value, column.unit)} (${basis})`;
}

/** How far a cell can be trusted, and the counts behind it. */
export function cellHint(column: Column, holder: HasValues | undefined, all: Column[]): string {
  const cell = cellOf(holder, column.name);
  if (!cell) return "";
  if (column.kind === "event") return countText(column, holder);
  const counts = all.filter(({ name }) => column.events.includes(name));
  return [stateText(column, cell), ...counts.map((each) => countText(each, holder))].join("\n");
}

/** A ratio without a value comes last in either order. */
export function sortValue(column: Column, holder: HasValues, isDescending: boolean): number {
  const last = isDescending ? -Number.MAX_VALUE : Number.MAX_VALUE;
  return cellOf(holder, column.name)?.value ?? (column.kind === "event" ? 0 : last);
}

/** What the marks mean, if the shown ratios can have any. */
export function marksText(columns: Column[]): string {
  const isSampled = columns.some(
    ({ total: { state } }) => state && !["exact", "undefined"].includes(state),
  );
  return isSampled ? "Ratios are from samples: ~ is rough, and ? has too few." : "";
}

export function columnChoices(
  result: WithColumns,
  current: string,
): { value: string; label: string }[] {
  const others = (result.columns ?? []).filter(({ name }) => name !== result.metric.name);
  const ofKind = (kind: Column["kind"]): Column[] =>
    others.filter((column) => column.kind === kind);
  const choices = [
    { value: USUAL_COLUMNS, label: "Main columns" },
    { value: "all", label: "All columns" },
    { value: "none", label: "No other events" },
    ...[...ofKind("ratio"), ...ofKind("event")].map((column) => ({
      value: column.name,
      label: columnTitle(column),
    })),
  ];
  const isListed = choices.some(({ value }) => value === current);
  return isListed ? choices : [...choices, { value: current, label: "Chosen columns" }];
}
