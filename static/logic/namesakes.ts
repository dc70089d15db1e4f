// Tells apart functions that would read alike in a table.
import { listedName, placeName } from "./names";

export interface Named {
  function: string;
  signature: string | null;
  file: string | null;
  line: number | null;
}

const HINT_LENGTH = 16;

const fullName = (row: Named): string => row.signature ?? row.function;

function sharedLength(text: string, other = ""): number {
  let length = 0;
  while (length < text.length && text[length] === other[length]) length++;
  return length;
}

function hintOf(row: Named, neighbours: Named[]): string {
  const text = fullName(row);
  if (neighbours.some((other) => fullName(other) === text)) return placeName(row.file, row.line);

  let start = Math.max(...neighbours.map((other) => sharedLength(text, fullName(other))));
  if (text.length - row.function.length <= HINT_LENGTH && start >= row.function.length) {
    return text.slice(row.function.length);
  }
  while (/\w/.test(text[start - 1] ?? "")) start--;
  const end = start + HINT_LENGTH;
  return `…${text.slice(start, end)}${end < text.length ? "…" : ""}`;
}

/**
 * For overloads and instances of one template, the words where each first differs from the most
 * alike. For static functions of one name, their place.
 */
export function namesakeHints<Row extends Named>(rows: Row[]): Map<Row, string> {
  const groups = new Map<string, Row[]>();
  for (const row of rows) {
    const key = listedName(row.function);
    const group = groups.get(key) ?? [];
    group.push(row);
    groups.set(key, group);
  }

  const hints = new Map<Row, string>();
  for (const group of groups.values()) {
    if (group.length === 1) continue;
    group.sort((a, b) => (fullName(a) < fullName(b) ? -1 : 1));
    group.forEach((row, index) => {
      const neighbours = [group[index - 1], group[index + 1]].filter(
        (other) => other !== undefined,
      );
      hints.set(row, hintOf(row, neighbours));
    });
  }
  return hints;
}
