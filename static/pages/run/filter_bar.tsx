// Says what the views below count, and takes filters off again.

import type { ComponentChildren, VNode } from "preact";
import type { ThreadTimeline } from "../../api/explore";
import type { Region } from "../../api/regions";
import { Button } from "../../components/button";
import { FilterChip } from "../../components/filter_chip";
import { FoldSwitches } from "../../components/fold_switches";
import { IdleSwitch } from "../../components/idle_switch";
import { SourceTag } from "../../components/labels";
import { RegionChoice } from "../../components/region_choice";
import { Segments } from "../../components/segments";
import { Select } from "../../components/select";
import type { Resource } from "../../hooks/use_resource";
import { navigate } from "../../hooks/use_route";
import { useShortcut } from "../../hooks/use_shortcut";
import { chipsOf } from "../../logic/chips";
import { formatShare, formatTime, formatValue, metricLabel, plural } from "../../logic/format";
import { hasWaits, METRIC_HINTS, switchMetric, weighsWaits } from "../../logic/metrics";
import { amend, type ParamChanges, type Route } from "../../logic/route";
import { isFiltered, isNarrowed, NO_FILTERS } from "../../logic/selection";

const RECURSION = [
  { value: "", label: "Keep recursion" },
  { value: "direct", label: "Collapse direct recursion" },
  { value: "all", label: "Collapse all recursion" },
];

interface PartProps {
  route: Route;
  overview: ThreadTimeline;
}

function change(route: Route, changes: ParamChanges): void {
  navigate(amend(route, changes));
}

/** More metrics than this are in a list. */
const MOST_METRICS_IN_SIGHT = 3;

function MetricChoice({ route, overview, isFixed }: PartProps & { isFixed: boolean }): VNode {
  const { metric, metrics } = overview;
  if (metrics.length < 2 || isFixed) return <span class="muted">{metricLabel(metric.name)}</span>;
  const choices = metrics.map(({ name }) => ({
    value: name,
    label: metricLabel(name),
    hint: METRIC_HINTS[name],
  }));
  const shared = {
    value: route.params.metric ?? metric.name,
    onChoose: (name: string) => change(route, switchMetric(route.params, name)),
  };
  if (hasWaits(metrics) && metrics.length <= MOST_METRICS_IN_SIGHT) {
    return <Segments label="Metric" segments={choices} {...shared} />;
  }
  return <Select aria-label="Metric" choices={choices} {...shared} />;
}

function ExecutionChoice({ route, overview }: PartProps): VNode | null {
  const { executions } = overview;
  if (executions < 2) return null;
  const each = Array.from({ length: executions }, (_, index) => ({
    value: String(index + 1),
    label: `Execution ${index + 1}`,
  }));
  return (
    <span class={route.params.execution ? "filter-control is-on" : "filter-control"}>
      <Select
        aria-label="Execution"
        choices={[{ value: "", label: `All ${executions} executions` }, ...each]}
        value={route.params.execution ?? ""}
        // A thread belongs to one execution.
        onChoose={(execution) => change(route, { execution, threads: null })}
      />
    </span>
  );
}

function SelectedCost(props: PartProps & { whole: number | undefined; isStale: boolean }): VNode {
  const { route, overview, whole, isStale } = props;
  const { metric, total, samples } = overview;
  const ofWhole =
    whole !== undefined &&
    `${formatShare(total / whole)} of the run's ${formatValue(whole, metric.unit)}`;
  return (
    <output
      class="selected-cost"
      aria-label="Selected cost"
      aria-busy={isStale}
      title={weighsWaits(metric.name) ? "Added up over the threads" : plural(samples, "sample")}
    >
      <strong>{formatValue(total, metric.unit)}</strong>{" "}
      {isNarrowed(route.params) && <span>{ofWhole}</span>}
      <SourceTag metric={metric} />
    </output>
  );
}

function ReshapeControls({ route }: { route: Route }): VNode {
  const { recursion = "" } = route.params;
  const next = RECURSION[RECURSION.findIndex(({ value }) => value === recursion) + 1];
  useShortcut("r", () => change(route, { recursion: next?.value }));
  return (
    <>
      <FoldSwitches route={route} />
      <span class={recursion ? "filter-control is-on" : "filter-control"}>
        <Select
          aria-label="Recursion"
          choices={RECURSION}
          value={recursion}
          onChoose={(value) => change(route, { recursion: value })}
        />
      </span>
    </>
  );
}

interface Props {
  route: Route;
  overview: Resource<ThreadTimeline>;
  /** The cost without any filter, once it is known. */
  whole: number | undefined;
  /** Whether the view below has a metric of its own. */
  hasFixedMetric: boolean;
  /** Those that the program marked. */
  regions: Region[];
  /** Stands at the bar's start. */
  children: ComponentChildren;
}

export function FilterBar(props: Props): VNode {
  const { route, overview, whole, hasFixedMetric, regions, children } = props;
  const { data, error, isStale } = overview;
  const { params } = route;
  const chips = chipsOf(params, data);
  // A link may name a metric that the run lacks, and then there is no list to choose from.
  const hasBadMetric = Boolean(error && params.metric);
  const canClear = isFiltered(params) || hasBadMetric;
  const cleared = amend(route, { ...NO_FILTERS, ...(hasBadMetric && { metric: null }) });
  useShortcut("x", () => navigate(cleared));

  return (
    <div class={canClear ? "filter-bar is-filtered" : "filter-bar"}>
      <div class="filter-group">
        {children}
        {data && (
          <>
            <MetricChoice route={route} overview={data} isFixed={hasFixedMetric} />
            <SelectedCost route={route} overview={data} whole={whole} isStale={isStale} />
            {data.idle && (data.idle.total > 0 || data.idle.included) && (
              <IdleSwitch route={route} amount={formatTime(data.idle.total)} />
            )}
            <ExecutionChoice route={route} overview={data} />
          </>
        )}
        <RegionChoice
          regions={regions}
          chosen={params.region}
          onChoose={(region) => change(route, { region })}
        />
      </div>
      <ul class="chips" aria-label="Filters">
        {chips.map((chip) => (
          <FilterChip key={JSON.stringify(chip.removal)} chip={chip} route={route} />
        ))}
        {canClear && (
          <li>
            <Button label="Clear filters" href={cleared} />
          </li>
        )}
      </ul>
      <div class="filter-group">
        <ReshapeControls route={route} />
      </div>
    </div>
  );
}
