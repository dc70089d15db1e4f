import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Counters, MetricCategory } from "../../api/counters";
import { Panel } from "../../components/panel";
import { Empty, Loaded } from "../../components/states";
import { categoriesOf, isCounted } from "../../logic/counters";
import { isActive } from "../../logic/run_status";
import { NO_FILTERS } from "../../logic/selection";
import { useResult, type ViewProps } from "../run/view";
import { CategoryCharts } from "./category_charts";
import { CounterNotices } from "./counter_notices";
import { CountersBar } from "./counters_bar";
import type { CountersView } from "./event_link";
import { EventTable } from "./event_table";
import { MetricCard } from "./metric_card";
import { PartsTable, type Split } from "./parts_table";
import { Unavailable } from "./unavailable";
import { useHotspotTask } from "./use_hotspot_task";

const TIME_BUCKETS = 100;

interface CategoryProps extends CountersView {
  category: MetricCategory;
  split: Split | "";
}

function Category({
  category: { label, meaning, metrics },
  split,
  ...props
}: CategoryProps): VNode {
  const counted = metrics.filter(isCounted);
  const figures = split ? (
    <PartsTable {...props} label={label} metrics={counted} split={split} />
  ) : (
    <>
      <CategoryCharts metrics={counted} />
      <div class="metric-cards">
        {counted.map((metric) => (
          <MetricCard key={metric.name} {...props} metric={metric} />
        ))}
      </div>
    </>
  );
  return (
    <Panel title={label} aside={meaning}>
      {counted.length > 0 && figures}
      <Unavailable metrics={metrics.filter((metric) => !isCounted(metric))} />
    </Panel>
  );
}

function splitOf({ threads, executions }: Counters, wanted: string | undefined): Split | "" {
  if (wanted === "thread" && threads.length > 0) return wanted;
  return wanted === "execution" && executions.length > 0 ? wanted : "";
}

function NoCounts({ run }: ViewProps): VNode {
  return isActive(run) ? (
    <Empty title="No counts yet">They appear here when an execution has ended.</Empty>
  ) : (
    <Empty title="Nothing was counted">The summary says how the run ended.</Empty>
  );
}

function CountersPage({ counters, view }: Omit<CountersView, "hotspots">): VNode {
  const props = { counters, view, hotspots: useHotspotTask(view) };
  const { params } = view.route;
  const categories = useMemo(() => categoriesOf(counters), [counters]);
  const chosen = categories.find(({ name }) => name === params.category);
  const split = splitOf(counters, params.by);
  const isTooEarly = isActive(view.run) && !counters.events.some(isCounted);
  if (categories.length + counters.events.length === 0 || isTooEarly) return <NoCounts {...view} />;
  return (
    <div class="stack counters">
      <CounterNotices {...props} />
      <CountersBar {...props} categories={categories} category={chosen?.name ?? ""} split={split} />
      {(chosen ? [chosen] : categories).map((category) => (
        <Category key={category.name} {...props} category={category} split={split} />
      ))}
      {!split && <EventTable {...props} />}
      {props.hotspots.dialogs}
    </div>
  );
}

export function CountersTab(view: ViewProps): VNode {
  const { execution, region } = view.route.params;
  const query = {
    ...NO_FILTERS,
    metric: null,
    idle: null,
    execution,
    region,
    buckets: TIME_BUCKETS,
  };
  const counters = useResult<Counters>(view, "counters", query, { keepsPrevious: true });
  return (
    <Loaded resource={counters.error?.status === 400 ? { ...counters, data: undefined } : counters}>
      {(data) => <CountersPage counters={data} view={view} />}
    </Loaded>
  );
}
