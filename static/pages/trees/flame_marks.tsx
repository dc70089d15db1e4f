import type { VNode } from "preact";
import { findFrame, type Layout, type Spot } from "../../logic/flame_layout";
import { ROW_HEIGHT } from "./flame_paint";

interface Props {
  panes: Layout[];
  spot: Spot;
  isCursor: boolean;
}

/** Outlines a frame in each pane. It lies over the canvas, so that moving it repaints nothing. */
export function FlameMarks({ panes, spot, isCursor }: Props): VNode {
  const frames = panes.map((layout) => findFrame(layout, spot));
  return (
    <div
      class={isCursor ? "flame-marks is-cursor" : "flame-marks"}
      style={{ top: `${spot.row * ROW_HEIGHT}px`, height: `${ROW_HEIGHT - 1}px` }}
    >
      {frames.map((frame, pane) => (
        <div key={pane}>
          {frame && (
            <span style={{ left: `${frame.left * 100}%`, width: `${frame.width * 100}%` }} />
          )}
        </div>
      ))}
    </div>
  );
}
