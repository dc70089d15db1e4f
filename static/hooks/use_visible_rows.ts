import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type RowRange, visibleRange } from "../logic/rows";

type Where = "nearest" | "middle" | "unless-in-sight";

export interface VisibleRows extends RowRange {
  /** For the element that scrolls. It starts with a sticky heading. */
  scroller: RefObject<HTMLDivElement>;
  /** Scrolls a row into view: just enough, to the middle, or there unless a later one is in sight. */
  reveal: (index: number, where: Where) => void;
}

/** Tells which of `count` rows of one height are worth drawing. */
export function useVisibleRows(count: number, rowHeight: number): VisibleRows {
  const scroller = useRef<HTMLDivElement>(null);
  const revealed = useRef<{ index: number; where: Where; top: number }>();
  const [range, setRange] = useState<RowRange>({ start: 0, end: 0 });

  const measure = (): void => {
    const { scrollTop = 0, clientHeight = 0 } = scroller.current ?? {};
    const viewport = { top: scrollTop, height: Math.min(clientHeight, innerHeight) };
    const next = visibleRange(viewport, rowHeight, count);
    setRange((old) => (old.start === next.start && old.end === next.end ? old : next));
  };

  useLayoutEffect(() => {
    const element = scroller.current;
    let height = element?.clientHeight ?? 0;
    // A row that was scrolled to stays in sight when room is taken, as by the timeline's arrival.
    const observer = new ResizeObserver(() => {
      const last = revealed.current;
      const { clientHeight = 0, scrollTop } = element ?? {};
      if (last && last.top === scrollTop && clientHeight < height) reveal(last.index, last.where);
      else measure();
      height = clientHeight;
    });
    measure();
    element?.addEventListener("scroll", measure, { passive: true });
    if (element) observer.observe(element);
    return () => {
      element?.removeEventListener("scroll", measure);
      observer.disconnect();
    };
  }, [count, rowHeight]);

  const reveal: VisibleRows["reveal"] = (index, where) => {
    const element = scroller.current;
    if (!element) return;
    const atTop = index * rowHeight;
    const heading = element.querySelector("thead")?.offsetHeight || rowHeight;
    const atBottom = atTop - (element.clientHeight - heading - rowHeight);
    const nearest = Math.min(Math.max(element.scrollTop, atBottom), atTop);
    const isInSight = revealed.current && Math.abs(nearest - element.scrollTop) <= rowHeight;
    const isAway = where === "unless-in-sight" && !isInSight;
    element.scrollTop = where === "middle" || isAway ? (atTop + atBottom) / 2 : nearest;
    revealed.current = { index, where: isAway ? "middle" : where, top: element.scrollTop };
    measure();
  };
  return { scroller, reveal, start: Math.min(range.start, count), end: Math.min(range.end, count) };
}
