import { useEffect, useRef } from "preact/hooks";
import { lengthOf, scaleRange, type TimeRange } from "../../logic/time_range";
import type { Controls } from "./controls";

/** Browsers ignore a page that changes its URL as often as a wheel turns. */
const STEP_MS = 80;
/** Turns that follow each other more closely are one step for Back. */
const GESTURE_MS = 600;
const PIXELS_TO_DOUBLE = 200;
const PIXELS_PER_LINE = 16;

/** A handler by which Ctrl with the wheel, or a pinch, zooms, and scrolling sideways pans. */
export function useWheelZoom(
  controls: Controls,
  width: number,
  timeUnder: (event: MouseEvent) => number,
): (event: WheelEvent) => void {
  const wanted = useRef<TimeRange | null>(null);
  const timer = useRef<number>();
  const lastStep = useRef(Number.NEGATIVE_INFINITY);
  const latest = useRef(controls);
  latest.current = controls;
  useEffect(() => () => clearTimeout(timer.current), []);

  const apply = (): void => {
    if (wanted.current)
      latest.current.show(wanted.current, performance.now() - lastStep.current < GESTURE_MS);
    wanted.current = null;
    lastStep.current = performance.now();
  };

  return (event) => {
    const scale = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE;
    const [across, down] = [event.deltaX * scale, event.deltaY * scale];
    const zooms = event.ctrlKey || event.metaKey;
    const sideways = event.shiftKey ? across || down : Math.abs(across) > Math.abs(down) && across;
    if (!zooms && !(sideways && controls.isZoomed)) return;
    event.preventDefault();

    if (!wanted.current) timer.current = setTimeout(apply, STEP_MS);
    const shown = wanted.current ?? controls.shown;
    const shift = ((sideways || 0) / width) * lengthOf(shown);
    wanted.current = zooms
      ? scaleRange(shown, 2 ** (down / PIXELS_TO_DOUBLE), timeUnder(event))
      : { from: shown.from + shift, to: shown.to + shift };
  };
}
