import type { VNode } from "preact";
import { useContext, useEffect, useRef } from "preact/hooks";
import { ThemeContext } from "../../hooks/use_theme";
import { reasonOf } from "../../logic/reasons";
import { fractionAt, type TimeRange } from "../../logic/time_range";
import { barHeight, barRange, type TrackRow, type Tracks } from "../../logic/tracks";

/** As in timeline.css. */
export const TRACK_HEIGHT = 20;
const BAR_HEIGHT = TRACK_HEIGHT - 3;
const STRIP_HEIGHT = 4;

interface Props {
  tracks: Tracks;
  row: TrackRow;
  shown: TimeRange;
  width: number;
}

function drawBars(canvas: HTMLCanvasElement, props: Props, values: number[], color: string): void {
  const { tracks, row, shown } = props;
  const context = canvas.getContext("2d");
  if (!context) return;
  const xAt = (time: number): number => Math.round(fractionAt(time, shown) * canvas.width);

  const least = values === row.values ? 2 : 1;

  context.fillStyle = getComputedStyle(canvas).getPropertyValue(color);
  values.forEach((value, index) => {
    if (value <= 0) return;
    const { from, to } = barRange(tracks, index);
    // However little it is, it shows.
    const height = Math.max(
      least,
      Math.round(barHeight(tracks, row, index, value) * canvas.height),
    );
    context.fillRect(xAt(from), canvas.height - height, Math.max(1, xAt(to) - xAt(from)), height);
  });
}

/** Stacks the states in each bar. A strip below them has the selected function's part. */
function drawStates(canvas: HTMLCanvasElement, { tracks, row, shown }: Props): void {
  const context = canvas.getContext("2d");
  if (!context) return;
  const style = getComputedStyle(canvas);
  const strip = row.marked ? Math.round(STRIP_HEIGHT * devicePixelRatio) : 0;
  const floor = canvas.height - strip;
  const xAt = (time: number): number => Math.round(fractionAt(time, shown) * canvas.width);
  const fill = (index: number, top: number, bottom: number): void => {
    const { from, to } = barRange(tracks, index);
    context.fillRect(xAt(from), top, Math.max(1, xAt(to) - xAt(from)), bottom - top);
  };
  const yAt = (index: number, value: number): number =>
    floor * (1 - barHeight(tracks, row, index, value));

  const below = row.values.map(() => 0);
  for (const [state, values] of row.layers ?? []) {
    context.fillStyle = style.getPropertyValue(reasonOf(state).variable);
    values.forEach((value, index) => {
      const start = below[index] ?? 0;
      if (value > 0) fill(index, yAt(index, start + value), yAt(index, start));
      below[index] = start + value;
    });
  }
  context.fillStyle = style.getPropertyValue("--heat");
  row.marked?.forEach((value, index) => {
    context.globalAlpha = Math.sqrt(barHeight(tracks, row, index, value));
    if (value > 0) fill(index, floor + 1, canvas.height);
  });
}

/** One row's cost over time, with the selected function's part marked. */
export function TrackCanvas(props: Props): VNode {
  const { row, shown, width } = props;
  const canvas = useRef<HTMLCanvasElement>(null);
  const theme = useContext(ThemeContext);

  useEffect(() => {
    const element = canvas.current;
    if (!element) return;
    element.width = Math.round(width * devicePixelRatio);
    element.height = Math.round(BAR_HEIGHT * devicePixelRatio);
    if (row.layers) return drawStates(element, props);
    drawBars(element, props, row.values, "--user");
    drawBars(element, props, row.marked ?? [], "--heat");
  }, [row, shown.from, shown.to, width, theme]);

  return <canvas ref={canvas} />;
}
