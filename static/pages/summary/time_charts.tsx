import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { SeriesSet } from "../../api/series";
import type { Summary } from "../../api/types";
import { Tag } from "../../components/labels";
import { Panel } from "../../components/panel";
import { SeriesChart } from "../../components/series_chart";
import { Loaded } from "../../components/states";
import type { Resource } from "../../hooks/use_resource";
import { mainCharts, moreCharts, type TriageChart } from "../../logic/triage";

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

export function MainCharts({ summary, series }: Props): VNode | null {
  const { data } = series;
  const charts = useMemo(() => (data ? mainCharts(summary, data) : []), [summary, data]);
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
