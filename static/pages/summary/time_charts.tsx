import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { ThreadTimeline } from "../../api/explore";
import type { SeriesSet } from "../../api/series";
import type { Summary } from "../../api/types";
import { Tag } from "../../components/labels";
import { Panel } from "../../components/panel";
import { SeriesChart } from "../../components/series_chart";
import { Loaded } from "../../components/states";
import type { Resource } from "../../hooks/use_resource";
import { weighsWaits } from "../../logic/metrics";
import { NO_FILTERS } from "../../logic/selection";
import { mainCharts, moreCharts, type TriageChart } from "../../logic/triage";
import { useResult, type ViewProps } from "../run/view";

const STATES_QUERY = { ...NO_FILTERS, metric: null, buckets: 100, limit: 1 };

interface Props {
  summary: Summary;
  series: Resource<SeriesSet>;
}

function Chart({ total, isEstimated, note, ...chart }: TriageChart): VNode {
  const caveat = isEstimated ? "estimated" : note && "note";
  const aside = (
    <>
      {total} {caveat && <Tag text={caveat} title={note} />}
    </>
  );
  return <SeriesChart {...chart} aside={aside} emptyText={note} />;
}

function Charts({ charts, look }: { charts: TriageChart[]; look: string }): VNode {
  return (
    <div class={look}>
      {charts.map((chart) => (
        <Chart key={chart.title} {...chart} />
      ))}
    </div>
  );
}

export function MainCharts({ summary, series, view }: Props & { view: ViewProps }): VNode | null {
  // A timeline lays executions over each other, and these charts have one after another.
  const skips = !weighsWaits(summary.metric.name) || Boolean(summary.repeats);
  const states = useResult<ThreadTimeline>(view, "timeline", STATES_QUERY, { skips });
  const data = skips || states.data || states.error ? series.data : undefined;
  const charts = useMemo(
    () => (data ? mainCharts(summary, data, states.data) : []),
    [summary, data, states.data],
  );
  if (data && charts.length === 0) return null;
  return (
    <Panel title={summary.repeats ? "One execution after another" : "Over time"}>
      <Loaded resource={series}>{() => <Charts charts={charts} look="main-charts" />}</Loaded>
    </Panel>
  );
}

export function MoreCharts({ series: { data } }: Pick<Props, "series">): VNode | null {
  const charts = useMemo(() => (data ? moreCharts(data) : []), [data]);
  if (charts.length === 0) return null;
  return (
    <Panel title="I/O, memory and the machine">
      <Charts charts={charts} look="series-grid" />
    </Panel>
  );
}
