import type { VNode } from "preact";
import { formatTime } from "../../logic/format";
import {
  clamp,
  formatInstant,
  formatRange,
  fractionAt,
  lengthOf,
  type TimeRange,
} from "../../logic/time_range";
import type { Controls } from "./controls";
import type { RangeDrag } from "./use_range_drag";

const EDGES = [
  { edge: "from", label: "Start of the range" },
  { edge: "to", label: "End of the range" },
] as const;

export function percent(fraction: number): string {
  return `${clamp(fraction, 0, 1) * 100}%`;
}

export function arrowDirection(event: KeyboardEvent): 1 | -1 | null {
  if (event.altKey || event.ctrlKey || event.metaKey) return null;
  if (event.key === "ArrowRight") return 1;
  return event.key === "ArrowLeft" ? -1 : null;
}

interface Props {
  range: TimeRange;
  controls: Controls;
  drag: RangeDrag;
}

function Handle({ range, controls, drag, edge, label }: Props & (typeof EDGES)[number]): VNode {
  const { shown } = controls;
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Escape") controls.setRange(null);
    const direction = arrowDirection(event);
    if (!direction) return;
    event.preventDefault();
    controls.nudge(direction, edge);
  };
  return (
    <div
      class="range-handle"
      style={{ left: percent(fractionAt(range[edge], shown)) }}
      role="slider"
      tabIndex={0}
      aria-label={label}
      aria-valuemin={shown.from}
      aria-valuemax={shown.to}
      aria-valuenow={range[edge]}
      aria-valuetext={formatInstant(range[edge])}
      onPointerDown={(event) => drag.start(event, edge)}
      onKeyDown={onKeyDown}
    />
  );
}

/** Dims the time outside the range. Its ends are handles, and its band on the axis moves it. */
export function RangeOverlay(props: Props): VNode {
  const { range, controls, drag } = props;
  const { shown } = controls;
  const from = fractionAt(range.from, shown);
  const to = fractionAt(range.to, shown);
  const inSight = EDGES.filter(({ edge }) => range[edge] >= shown.from && range[edge] <= shown.to);
  const band = { left: percent(from), right: percent(1 - to) };
  return (
    <>
      <div class="range-shade" style={{ left: 0, width: percent(from) }} />
      <div class="range-shade" style={{ right: 0, width: percent(1 - to) }} />
      <div
        class="range-band"
        style={band}
        title="Drag to move the range"
        onPointerDown={(event) => drag.start(event, "whole")}
      />
      {drag.isDragging && (
        <div class="range-figures" style={band}>
          <span>
            {formatRange(range)} ({formatTime(lengthOf(range))})
          </span>
        </div>
      )}
      {inSight.map((end) => (
        <Handle key={end.edge} {...props} {...end} />
      ))}
    </>
  );
}
