import type { VNode } from "preact";
import { useContext, useEffect, useRef } from "preact/hooks";
import { ThemeContext } from "../../hooks/use_theme";
import { fractionAt, type TimeRange } from "../../logic/time_range";
import { barHeight, barRange, type TrackRow, type Tracks } from "../../logic/tracks";

/** As in timeline.css. */
export const TRACK_HEIGHT = 20;
const BAR_HEIGHT = TRACK_HEIGHT - 3;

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
    drawBars(element, props, row.values, "--user");
    drawBars(element, props, row.marked ?? [], "--heat");
  }, [row, shown.from, shown.to, width, theme]);

  return <canvas ref={canvas} />;
}
