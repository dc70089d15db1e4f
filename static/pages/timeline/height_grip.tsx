import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { clamp } from "../../logic/time_range";
import { TRACK_HEIGHT } from "./track_canvas";

const LEAST = 2 * TRACK_HEIGHT;
/** Of the window's height. */
const GREATEST_SHARE = 0.6;

interface Props {
  height: number;
  /** Null goes back to the height that suits the window. */
  onChange: (height: number | null) => void;
}

/** The timeline's lower edge, which is dragged to show more threads. */
export function HeightGrip({ height, onChange }: Props): VNode {
  const origin = useRef(0);
  const most = Math.round(innerHeight * GREATEST_SHARE);
  const resize = (wanted: number): void => onChange(Math.round(clamp(wanted, LEAST, most)));

  const onPointerDown = (event: PointerEvent): void => {
    origin.current = event.clientY - height;
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
  };
  const onPointerMove = (event: PointerEvent): void => {
    const isHeld = (event.currentTarget as Element).hasPointerCapture(event.pointerId);
    if (isHeld) resize(event.clientY - origin.current);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    resize(height + (event.key === "ArrowDown" ? TRACK_HEIGHT : -TRACK_HEIGHT));
  };
  return (
    <hr
      class="height-grip"
      tabIndex={0}
      title="Drag to show more threads or fewer"
      aria-label="Height of the timeline"
      aria-valuemin={LEAST}
      aria-valuemax={most}
      aria-valuenow={height}
      onPointerDown={onPointerDown}
      onPointerMove={onPointerMove}
      onKeyDown={onKeyDown}
      onDblClick={() => onChange(null)}
    />
  );
}
