// Sorting, searching and windowing of long tables.

export interface Sort {
  key: string;
  isDescending: boolean;
}

/** In a URL, `self` sorts upwards and `-self` downwards. */
export function parseSort(text: string): Sort {
  return { key: text.replace(/^-/, ""), isDescending: text.startsWith("-") };
}

/** The order after a click on a heading: numbers start with the largest, text with A. */
export function nextSort(current: Sort, key: string, isNumeric: boolean): string {
  const isDescending = current.key === key ? !current.isDescending : isNumeric;
  return isDescending ? `-${key}` : key;
}

const collator = new Intl.Collator("en", { numeric: true });

/** Rows that tie keep their order. */
export function sortRows<Row>(
  rows: readonly Row[],
  value: (row: Row) => string | number,
  isDescending: boolean,
): Row[] {
  const direction = isDescending ? -1 : 1;
  return [...rows].sort((first, second) => {
    const a = value(first);
    const b = value(second);
    const isNumeric = typeof a === "number" && typeof b === "number";
    return direction * (isNumeric ? a - b : collator.compare(String(a), String(b)));
  });
}

/** Keeps the rows in which every word of the search, in any case, is in one of their `parts`. */
export function searchBy<Row>(
  rows: readonly Row[],
  search: string,
  parts: (row: Row) => unknown[],
): Row[] {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  return rows.filter((row) => {
    const text = parts(row).join("\n").toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

export interface RowRange {
  start: number;
  end: number;
}

/** The rows to draw for a viewport. The range moves in steps, so most scrolling draws nothing. */
export function visibleRange(
  viewport: { top: number; height: number },
  rowHeight: number,
  count: number,
): RowRange {
  const step = 8;
  const span = Math.ceil(viewport.height / rowHeight / step + 3) * step;
  const wanted = (Math.floor(viewport.top / rowHeight / step) - 1) * step;
  const start = Math.max(0, Math.min(wanted, count - span));
  return { start, end: Math.min(count, start + span) };
}

/** Where a key moves a table's cursor, or null if it is not such a key. */
export function moveCursor(
  key: string,
  cursor: number,
  count: number,
  page: number,
): number | null {
  const targets: Record<string, number> = {
    ArrowDown: cursor + 1,
    ArrowUp: cursor - 1,
    PageDown: cursor + page,
    PageUp: cursor - page,
    Home: 0,
    End: count - 1,
  };
  const target = targets[key];
  return target === undefined ? null : Math.max(0, Math.min(target, count - 1));
}
