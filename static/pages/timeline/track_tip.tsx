import type { VNode } from "preact";
import { LongName } from "../../components/long_name";
import type { Point } from "../../components/popup_menu";
import { formatShare, formatValue, joinFacts } from "../../logic/format";
import { formatRange, lengthOf } from "../../logic/time_range";
import { barAt, barRange, type TrackRow, type Tracks } from "../../logic/tracks";
import { StateFigures } from "./state_parts";

const WIDTH = 320;
const OFFSET = 14;

export interface Hover extends Point {
  /** The index among the threads' rows, or -1 for the row of all. */
  index: number;
  time: number;
}

interface Props {
  tracks: Tracks;
  row: TrackRow;
  hover: Hover;
  unit: string;
  /** The name of the function whose part is marked. */
  marked: string | undefined;
}

/** The figures of the bar under the pointer. */
export function TrackTip({ tracks, row, hover, unit, marked }: Props): VNode {
  const bar = barAt(tracks, hover.time);
  const range = barRange(tracks, bar);
  const value = row.values[bar] ?? 0;
  const part = row.marked?.[bar] ?? 0;
  const cpus = tracks.countsCpus && `about ${(value / lengthOf(range)).toFixed(1)} CPUs`;
  const fitsRight = hover.clientX + OFFSET + WIDTH < innerWidth;
  const side = fitsRight
    ? { left: hover.clientX + OFFSET }
    : { right: innerWidth - hover.clientX + OFFSET };
  return (
    <div
      class="card track-tip"
      role="tooltip"
      style={{ ...side, top: hover.clientY + OFFSET, maxWidth: WIDTH }}
    >
      <strong>{row.name}</strong>
      {row.description && <span class="muted">{row.description}</span>}
      <span>
        <span class="muted">At {formatRange(range, 2)}:</span>{" "}
        {!row.layers && (value ? joinFacts(formatValue(value, unit), cpus) : "no samples")}
      </span>
      {row.layers && <StateFigures row={row} bar={bar} />}
      {marked && value > 0 && (
        <span class="track-tip-part">
          <i class="marked-swatch" />
          <span>{formatShare(part / value)} in</span>
          <LongName name={marked} />
        </span>
      )}
    </div>
  );
}
