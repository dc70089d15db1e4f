// A canvas as large as its scroller, which shows whichever rows are scrolled into sight.
import type { RefObject } from "preact";
import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import type { Point } from "../../components/popup_menu";
import { ThemeContext } from "../../hooks/use_theme";
import { type Frame, findFrame, frameAt, type Layout, spotOf } from "../../logic/flame_layout";
import { type Look, paint, paneBounds, ROW_HEIGHT } from "./flame_paint";

export interface FlameCanvas {
  scroller: RefObject<HTMLDivElement>;
  canvas: RefObject<HTMLCanvasElement>;
  frameUnder: (point: Point) => Frame | undefined;
  /** The lower left corner of a frame, in the first pane that has it. */
  pointOf: (frame: Frame) => Point;
  rowsInSight: () => number;
  /** Scrolls just enough to show a row and the given number above and below it. */
  reveal: (row: number, above: number, below: number) => void;
}

export function useFlameCanvas(panes: Layout[], look: Look, selected: number | null): FlameCanvas {
  const scroller = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const theme = useContext(ThemeContext);

  const draw = (): void => {
    if (!scroller.current || !canvas.current) return;
    const { clientWidth, clientHeight, scrollTop } = scroller.current;
    paint(canvas.current, clientWidth, clientHeight, { ...look, panes, selected, scrollTop });
  };

  // An observer also reports when it starts: after layout, when a new theme's colours are in force.
  useLayoutEffect(() => {
    const controller = new AbortController();
    const options = { signal: controller.signal, passive: true };
    const observer = new ResizeObserver(draw);
    if (scroller.current) observer.observe(scroller.current);
    scroller.current?.addEventListener("scroll", draw, options);
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", draw, options);
    return () => {
      controller.abort();
      observer.disconnect();
    };
  }, [panes, look, selected, theme]);

  const bounds = (): DOMRect => canvas.current?.getBoundingClientRect() ?? new DOMRect();
  const scrollTop = (): number => scroller.current?.scrollTop ?? 0;
  const rowsInSight = (): number => Math.floor((scroller.current?.clientHeight ?? 0) / ROW_HEIGHT);

  const frameUnder = ({ clientX, clientY }: Point): Frame | undefined => {
    const { left, top, width } = bounds();
    const pane = Math.floor(((clientX - left) / width) * panes.length);
    const [start, span] = paneBounds(pane, panes.length, width);
    const row = Math.floor((clientY - top + scrollTop()) / ROW_HEIGHT);
    return frameAt(panes[pane] ?? [], row, (clientX - left - start) / span);
  };

  const pointOf = (frame: Frame): Point => {
    const { left, top, width } = bounds();
    const twins = panes.map((layout) => findFrame(layout, spotOf(frame)));
    const pane = Math.max(0, twins.findIndex(Boolean));
    const [start, span] = paneBounds(pane, panes.length, width);
    return {
      clientX: left + start + (twins[pane]?.left ?? 0) * span,
      clientY: top + (frame.row + 1) * ROW_HEIGHT - scrollTop(),
    };
  };

  const reveal: FlameCanvas["reveal"] = (row, above, below) => {
    if (!scroller.current) return;
    const least = (row + 1 + below) * ROW_HEIGHT - scroller.current.clientHeight;
    scroller.current.scrollTop = Math.min(Math.max(scrollTop(), least), (row - above) * ROW_HEIGHT);
  };
  return { scroller, canvas, frameUnder, pointOf, rowsInSight, reveal };
}
