// Fetches what the timeline and the filter bar show, in one request where that has both.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ThreadTimeline } from "../../api/explore";
import type { Resource } from "../../hooks/use_resource";
import { parseId } from "../../logic/route";
import { parseWindow } from "../../logic/time_range";
import { useResult, type ViewProps } from "../run/view";

const THREAD_LIMITS = [50, 250, 1000];
const ASKING = { keepsPrevious: true, goesLast: true };

export interface TimelineResults {
  /** Covers the time that is shown, of which the selection's range is only a part. */
  tracks: Resource<ThreadTimeline>;
  /** Has the selection's total and its names. */
  overview: Resource<ThreadTimeline>;
  listMoreThreads: () => void;
}

export function useTimeline(view: ViewProps, isOpen: boolean): TimelineResults {
  const { params } = view.route;
  const [limitIndex, setLimitIndex] = useState(0);
  const selected = parseId(params.function);
  const [refused, setRefused] = useState<number | null>(null);
  const zoomed = parseWindow(params.window);
  const query = {
    from_ns: zoomed?.from,
    to_ns: zoomed?.to,
    function: selected === refused ? null : selected,
    limit: THREAD_LIMITS[limitIndex],
  };
  const tracks = useResult<ThreadTimeline>(view, "timeline", query, { ...ASKING, skips: !isOpen });
  // A link may select a function that the run lacks. The tracks can do without it.
  useLayoutEffect(() => {
    if (tracks.error?.problem.field === "function") setRefused(selected);
  }, [tracks.error]);

  const isShared = isOpen && !zoomed && !params.from_ns && !params.to_ns;
  const least = { buckets: 1, limit: 1 };
  const own = useResult<ThreadTimeline>(view, "timeline", least, { ...ASKING, skips: isShared });
  const overview = isShared ? tracks : own;
  // While one loads, its last answer may be older than the other's.
  const last = useRef(overview.data);
  if (!overview.isStale) last.current = overview.data;

  return {
    tracks,
    overview: { ...overview, data: last.current },
    listMoreThreads: () => setLimitIndex(Math.min(limitIndex + 1, THREAD_LIMITS.length - 1)),
  };
}
