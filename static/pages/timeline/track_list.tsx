// The timeline's rows: a label and a canvas for all threads, and for each.
import type { RefObject, VNode } from "preact";
import { useId, useLayoutEffect, useState } from "preact/hooks";
import { Icon } from "../../components/icon";
import { useVisibleRows } from "../../hooks/use_visible_rows";
import { formatShare, formatValue, joinFacts } from "../../logic/format";
import { moveCursor } from "../../logic/rows";
import { markedShare, type TrackRow, type Tracks } from "../../logic/tracks";
import type { Controls } from "./controls";
import { arrowDirection } from "./range_overlay";
import { TRACK_HEIGHT, TrackCanvas } from "./track_canvas";
import type { Hover } from "./track_tip";
import type { RangeDrag } from "./use_range_drag";

const PAGE_ROWS = 5;

interface Props {
  tracks: Tracks;
  unit: string;
  /** The name of the function whose part is marked. */
  marked: string | undefined;
  controls: Controls;
  drag: RangeDrag;
  /** For the first row's plot, which has the place and the width of all. */
  plot: RefObject<HTMLDivElement>;
  width: number;
  onHover: (hover: Hover | null) => void;
  /** Lists the threads that share the last row. */
  onMore: () => void;
}

function TrackLabel({
  row,
  unit,
  marked,
}: { row: TrackRow } & Pick<Props, "unit" | "marked">): VNode {
  const share = markedShare(row);
  return (
    <div class="track-label" title={joinFacts(row.name, row.description)}>
      {row.threadId !== null && (
        <span class="track-box">
          <Icon name="check" />
        </span>
      )}
      <span class="track-name">{row.name}</span>
      <span class="track-detail muted">{row.detail}</span>
      {share !== null && (
        <span
          class="track-share"
          title={`In ${marked ?? "the selected function"} and what it calls`}
        >
          <i class="marked-swatch" />
          {formatShare(share)}
        </span>
      )}
      <span class="track-total muted" title="In all the time that the timeline shows">
        {formatValue(row.total, unit)}
      </span>
    </div>
  );
}

export function TrackList(props: Props): VNode {
  const { tracks, unit, controls, drag, plot, width, onHover, onMore } = props;
  const { shown, range, threads } = controls;
  const id = useId();
  const rows = [tracks.all, ...tracks.threads];
  const [wanted, setCursor] = useState(0);
  const cursor = Math.min(wanted, rows.length - 1);
  const { scroller, reveal, start, end } = useVisibleRows(tracks.threads.length, TRACK_HEIGHT);

  // A link, or the table below, may choose a thread that is out of sight.
  useLayoutEffect(() => {
    const isChosen = ({ threadId }: TrackRow): boolean => threads.includes(threadId ?? -1);
    const first = tracks.threads.findIndex(isChosen);
    if (first >= 0 && threads.length === 1) reveal(first, "nearest");
  }, [threads.join(), tracks.threads.length]);

  const choose = (index: number, adds: boolean): void => {
    const threadId = rows[index]?.threadId ?? null;
    setCursor(index);
    if (index === 0) controls.clearThreads();
    else if (threadId === null) onMore();
    else if (adds) controls.toggleThread(threadId);
    else controls.isolateThread(threadId);
  };

  const onKeyDown = (event: KeyboardEvent): void => {
    const direction = arrowDirection(event);
    const next = moveCursor(event.key, cursor, rows.length, PAGE_ROWS);
    if (direction) controls.nudge(direction, event.shiftKey ? "to" : undefined);
    else if (next !== null) {
      setCursor(next);
      reveal(Math.max(0, next - 1), "nearest");
    } else if (event.key === " " || event.key === "Enter") choose(cursor, event.key === " ");
    else if (event.key === "Escape" && range) controls.setRange(null);
    else if (event.key === "Escape") controls.clearThreads();
    else if (event.key === "+" || event.key === "=") controls.zoomIn();
    else if (event.key === "-") controls.zoomOut();
    else if (event.key === "0") controls.showAll();
    else return;
    event.preventDefault();
    event.stopPropagation();
  };

  const track = (row: TrackRow, index: number): VNode => {
    const isChosen = row.threadId !== null && threads.includes(row.threadId);
    const onClick = (event: MouseEvent): void => {
      const target = event.target as Element;
      const adds = event.ctrlKey || event.metaKey || event.shiftKey || target.closest(".track-box");
      if (target.closest(".track-label")) choose(index, Boolean(adds));
    };
    const onPointerMove = (event: PointerEvent): void => {
      const { clientX, clientY } = event;
      onHover({ index: index - 1, time: drag.timeUnder(event), clientX, clientY });
    };
    return (
      // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the list has the focus and the keys
      <div
        key={index === 0 ? "all" : (row.threadId ?? row.name)}
        id={`${id}-${index}`}
        class={index === cursor ? "track has-cursor" : "track"}
        role="option"
        aria-selected={isChosen}
        onClick={onClick}
      >
        <TrackLabel row={row} unit={unit} marked={props.marked} />
        <div
          ref={index === 0 ? plot : undefined}
          class="track-plot"
          onPointerDown={(event) => drag.start(event, "new")}
          onPointerMove={onPointerMove}
          onPointerLeave={() => onHover(null)}
        >
          <TrackCanvas tracks={tracks} row={row} shown={shown} width={width} />
        </div>
      </div>
    );
  };

  return (
    <div
      ref={scroller}
      class={threads.length ? "tracks has-choice" : "tracks"}
      role="listbox"
      tabIndex={0}
      aria-label="Threads"
      aria-multiselectable
      aria-activedescendant={`${id}-${cursor}`}
      onKeyDown={onKeyDown}
      onDblClick={(event) =>
        range && (event.target as Element).closest(".track-plot") && controls.zoomIn()
      }
    >
      {track(tracks.all, 0)}
      <div style={{ height: start * TRACK_HEIGHT }} />
      {tracks.threads.slice(start, end).map((row, offset) => track(row, start + offset + 1))}
      <div style={{ height: (tracks.threads.length - end) * TRACK_HEIGHT }} />
    </div>
  );
}
