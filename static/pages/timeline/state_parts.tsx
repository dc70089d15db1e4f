// The legend and the tooltip's lines of a timeline that shows threads' states.
import { Fragment, type VNode } from "preact";
import { ReasonName } from "../../components/reasons";
import { formatShare, formatTime } from "../../logic/format";
import { statesAt, type TrackRow } from "../../logic/tracks";

export function StateLegend({ all }: { all: TrackRow }): VNode {
  return (
    <ul class="state-legend" aria-label="Thread states">
      {all.layers?.map(([name]) => (
        <li key={name}>
          <ReasonName name={name} />
        </li>
      ))}
    </ul>
  );
}

export function StateFigures({ row, bar }: { row: TrackRow; bar: number }): VNode {
  const parts = statesAt(row, bar);
  const whole = parts.reduce((sum, [, ns]) => sum + ns, 0);
  if (parts.length === 0) return <span>No thread was seen then</span>;
  return (
    <span class="tip-states">
      {parts.map(([name, ns]) => (
        <Fragment key={name}>
          <ReasonName name={name} />
          <span class="numeric">{formatTime(ns)}</span>
          <span class="numeric muted">{formatShare(ns / whole)}</span>
        </Fragment>
      ))}
    </span>
  );
}
