import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { lengthOf, rangeBetween, shiftRange, type TimeRange, timeAt } from "../../logic/time_range";
import type { Controls } from "./controls";

/** A pointer that moves less has clicked. */
const CLICK_PIXELS = 3;

/** What a drag has hold of: nothing yet, the whole range, or one of its ends. */
export type Grip = "new" | "whole" | keyof TimeRange;

export interface RangeDrag {
  /** The range to draw: the one being dragged, or else the URL's. */
  range: TimeRange | null;
  isDragging: boolean;
  timeUnder: (event: MouseEvent) => number;
  start: (event: PointerEvent, grip: Grip) => void;
}

function dragged(grip: Grip, { range, shown }: Controls, origin: number, now: number): TimeRange {
  if (grip === "new" || !range) return rangeBetween(origin, now);
  if (grip === "whole") return shiftRange(range, now - origin, shown);
  return rangeBetween(grip === "from" ? range.to : range.from, now);
}

/** Dragging over `plot`. The URL changes once, on release; Escape gives the drag up. */
export function useRangeDrag(plot: RefObject<HTMLElement>, controls: Controls): RangeDrag {
  const [draft, setDraft] = useState<TimeRange | null>(null);
  const [isDragging, setDragging] = useState(false);
  const listeners = useRef<AbortController>();
  // A live run grows during the drag.
  const latest = useRef(controls);
  latest.current = controls;

  // The draft stays after the release until the URL has caught up, so that nothing flickers.
  useLayoutEffect(() => {
    if (!isDragging) setDraft(null);
  }, [controls]);
  useEffect(() => () => listeners.current?.abort(), []);

  const timeUnder = (event: MouseEvent): number => {
    const { left = 0, width = 1 } = plot.current?.getBoundingClientRect() ?? {};
    return timeAt((event.clientX - left) / width, latest.current.shown);
  };

  const start = (down: PointerEvent, grip: Grip): void => {
    if (down.button !== 0) return;
    const origin = timeUnder(down);
    let result: TimeRange | null = null;

    const end = (kept: TimeRange | null): void => {
      listeners.current?.abort();
      setDragging(false);
      setDraft(kept);
    };
    const move = (event: PointerEvent): void => {
      if (!result && Math.abs(event.clientX - down.clientX) < CLICK_PIXELS) return;
      result = dragged(grip, controls, origin, timeUnder(event));
      setDragging(true);
      setDraft(result);
    };
    const release = (): void => {
      const { range, setRange } = latest.current;
      const chosen = result && lengthOf(result) > 0 ? result : null;
      const isClickOutside = !result && range && (origin < range.from || origin > range.to);
      end(chosen);
      if (chosen || (isClickOutside && grip === "new")) setRange(chosen);
    };
    const giveUp = (event: KeyboardEvent): void => {
      if (event.key !== "Escape") return;
      event.stopPropagation();
      end(null);
    };

    listeners.current?.abort();
    listeners.current = new AbortController();
    const options = { signal: listeners.current.signal, capture: true };
    addEventListener("pointermove", move, options);
    addEventListener("pointerup", release, options);
    addEventListener("pointercancel", () => end(null), options);
    addEventListener("keydown", giveUp, options);
  };

  return { range: draft ?? controls.range, isDragging, timeUnder, start };
}
