import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { fitIndents, type Indents, type TreeRow } from "../../logic/tree_rows";

/** The part of the first column that indents may take. */
const INDENT_SHARE = 0.4;

/** Indents for the rows in sight, and how many those are, as the table is scrolled or resized. */
export function useIndents(
  scroller: RefObject<HTMLElement>,
  rows: TreeRow[],
  rowHeight: number,
): [Indents, number] {
  const [sight, setSight] = useState({ first: 0, count: 0, room: 0 });
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return undefined;
    const measure = (): void => {
      const next = {
        first: Math.floor(element.scrollTop / rowHeight),
        count: Math.ceil(element.clientHeight / rowHeight),
        room: (element.querySelector("th")?.offsetWidth ?? 0) * INDENT_SHARE,
      };
      setSight((old) => (JSON.stringify(old) === JSON.stringify(next) ? old : next));
    };
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener("scroll", measure, { passive: true });
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", measure);
    };
  }, []);
  const depths = rows.slice(sight.first, sight.first + sight.count).map((row) => row.depth);
  return [fitIndents(depths, sight.room), sight.count];
}
