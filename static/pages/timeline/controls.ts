// What the timeline can change in the URL.
import { navigate } from "../../hooks/use_route";
import { amend, type ParamChanges, type Route } from "../../logic/route";
import { parseIds, withId, withoutId } from "../../logic/selection";
import {
  clamp,
  lengthOf,
  nudgeRange,
  parseWindow,
  rangeParams,
  scaleRange,
  selectedRange,
  type TimeRange,
  windowParam,
} from "../../logic/time_range";

export interface Controls {
  /** The time that the timeline shows. */
  shown: TimeRange;
  isZoomed: boolean;
  /** The time that filters the views. */
  range: TimeRange | null;
  threads: number[];
  setRange: (range: TimeRange | null) => void;
  /** Moves the range or one of its ends by a step. A zoomed timeline follows it. */
  nudge: (direction: 1 | -1, edge?: keyof TimeRange) => void;
  /** With `replace`, this is one step for Back together with the change before it. */
  show: (time: TimeRange, replace?: boolean) => void;
  /** To the range if that is not shown already, else to half the time. */
  zoomIn: () => void;
  zoomOut: () => void;
  showAll: () => void;
  toggleThread: (id: number) => void;
  /** Chooses this thread alone, or all again if it was alone. */
  isolateThread: (id: number) => void;
  clearThreads: () => void;
}

export function timelineControls(route: Route, durationNs: number): Controls {
  const { params } = route;
  const zoomed = parseWindow(params.window);
  const shown = zoomed ?? { from: 0, to: durationNs };
  const range = selectedRange(params, durationNs);
  const threads = parseIds(params.threads);
  const change = (changes: ParamChanges, replace = false): void =>
    navigate(amend(route, changes), { replace });

  const show: Controls["show"] = (next, replace) =>
    change({ window: windowParam(next, durationNs) }, replace);
  const nudge: Controls["nudge"] = (direction, edge) => {
    const next = nudgeRange(range, direction, shown, { from: 0, to: durationNs }, edge);
    const leading = next[edge ?? (direction > 0 ? "to" : "from")];
    const beyond = leading - clamp(leading, shown.from, shown.to);
    const window = windowParam({ from: shown.from + beyond, to: shown.to + beyond }, durationNs);
    change({ ...rangeParams(next, durationNs), window }, range !== null);
  };
  const around = range ?? shown;
  const middle = clamp((around.from + around.to) / 2, shown.from, shown.to);
  const showsRange = !range || lengthOf(range) >= lengthOf(shown);
  return {
    shown,
    isZoomed: zoomed !== null,
    range,
    threads,
    setRange: (next) => change(rangeParams(next, durationNs)),
    nudge,
    show,
    zoomIn: () => show(showsRange ? scaleRange(shown, 0.5, middle) : range),
    zoomOut: () => show(scaleRange(shown, 2, middle)),
    showAll: () => change({ window: null }),
    toggleThread: (id) =>
      change({ threads: (threads.includes(id) ? withoutId : withId)(params.threads, id) }),
    isolateThread: (id) => change({ threads: threads.join() === String(id) ? null : id }),
    clearThreads: () => change({ threads: null }),
  };
}
