// Cost over time for each thread. A range and a choice of threads made here filter every view.

import type { VNode } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import type { ThreadTimeline } from "../../api/explore";
import { Button } from "../../components/button";
import { usePreference } from "../../hooks/use_preference";
import { useWidth } from "../../hooks/use_width";
import { weighsWaits } from "../../logic/metrics";
import { parseId } from "../../logic/route";
import { fractionAt, ticksOf } from "../../logic/time_range";
import { layTracks, type TrackOrder } from "../../logic/tracks";
import type { ViewProps } from "../run/view";
import { type Controls, timelineControls } from "./controls";
import { HeightGrip } from "./height_grip";
import { percent, RangeOverlay } from "./range_overlay";
import { StateLegend } from "./state_parts";
import { TRACK_HEIGHT } from "./track_canvas";
import { TrackList } from "./track_list";
import { type Hover, TrackTip } from "./track_tip";
import { useRangeDrag } from "./use_range_drag";
import { useWheelZoom } from "./use_wheel_zoom";

const TICK_PIXELS = 90;

/** Half a row is left in sight, to show that the list scrolls. */
function usualHeight(): number {
  return TRACK_HEIGHT * (innerHeight < 900 ? 4.5 : 7.5);
}

function ZoomButtons({ controls }: { controls: Controls }): VNode {
  const { range, isZoomed } = controls;
  return (
    <>
      <Button
        look="icon"
        icon="plus"
        label={range ? "Zoom to the range" : "Zoom in"}
        onClick={controls.zoomIn}
      />
      <Button
        look="icon"
        icon="minus"
        label="Zoom out"
        disabled={!isZoomed}
        onClick={controls.zoomOut}
      />
      {isZoomed && <Button label="Whole run" onClick={controls.showAll} />}
    </>
  );
}

interface Props {
  view: ViewProps;
  timeline: ThreadTimeline;
  durationNs: number;
  isStale: boolean;
  onMore: () => void;
}

export function Timeline({ view, timeline, durationNs, isStale, onMore }: Props): VNode {
  const { route } = view;
  const controls = useMemo(() => timelineControls(route, durationNs), [route, durationNs]);
  const { shown } = controls;
  const plot = useRef<HTMLDivElement>(null);
  const width = useWidth(plot);
  const drag = useRangeDrag(plot, controls);
  const onWheel = useWheelZoom(controls, width, drag.timeUnder);
  const [hover, setHover] = useState<Hover | null>(null);
  const [savedHeight, saveHeight] = usePreference("perfboard.timeline-height");
  const [savedOrder, saveOrder] = usePreference("perfboard.timeline-order");

  const order: TrackOrder = savedOrder === "start" ? "start" : "cost";
  const isOneExecution = timeline.executions <= 1 || Boolean(route.params.execution);
  const tracks = useMemo(() => layTracks(timeline, order, isOneExecution), [timeline, order]);
  const fullHeight = (tracks.threads.length + 1) * TRACK_HEIGHT;
  const height = Math.min(fullHeight, Number(savedHeight) || usualHeight());
  const hovered = hover && !drag.isDragging && (tracks.threads[hover.index] ?? tracks.all);
  const selected = parseId(route.params.function);
  const marked = timeline.functions.find(({ function_id }) => function_id === selected);
  const { unit, name } = timeline.metric;
  const heaviestFirst = weighsWaits(name) ? "Most time first" : "Busiest first";

  return (
    <section
      class="timeline"
      aria-label="Timeline"
      aria-busy={isStale}
      onWheel={onWheel}
      style={{ "--plot": `${width}px`, "--height": `${height}px` }}
    >
      <div class="timeline-head">
        <div class="timeline-tools">
          {tracks.threads.length > 1 && (
            <Button
              label={order === "cost" ? heaviestFirst : "Earliest first"}
              title="Change the order of the threads"
              onClick={() => saveOrder(order === "cost" ? "start" : null)}
            />
          )}
          <ZoomButtons controls={controls} />
        </div>
        <div class="time-axis" onPointerDown={(event) => drag.start(event, "new")}>
          {ticksOf(shown, width / TICK_PIXELS).map(({ time, label }) => (
            <span key={time} style={{ left: percent(fractionAt(time, shown)) }}>
              {fractionAt(time, shown) * width < width - TICK_PIXELS / 2 && label}
            </span>
          ))}
        </div>
      </div>
      <TrackList
        {...{ tracks, unit, controls, drag, plot, width, onMore }}
        marked={marked?.function}
        onHover={setHover}
      />
      {tracks.all.layers && <StateLegend all={tracks.all} />}
      <div class="timeline-overlay">
        {drag.range && <RangeOverlay range={drag.range} controls={controls} drag={drag} />}
        {hovered && (
          <div class="time-cursor" style={{ left: percent(fractionAt(hover.time, shown)) }} />
        )}
      </div>
      {tracks.threads.length > 1 && (
        <HeightGrip height={height} onChange={(next) => saveHeight(next ? String(next) : null)} />
      )}
      {hovered && (
        <TrackTip
          tracks={tracks}
          row={hovered}
          hover={hover}
          unit={unit}
          marked={marked?.function}
        />
      )}
    </section>
  );
}
