// Both runs' marked regions side by side. A row makes the whole comparison one of that region.
import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import type { Comparison, Side } from "../../api/comparison";
import type { ComparedRegion } from "../../api/regions";
import { Grid } from "../../components/grid";
import { PartsBar } from "../../components/reasons";
import { navigate } from "../../hooks/use_route";
import { otherSide, SIDES, scaleLabel, type Wording, wordingOf } from "../../logic/differences";
import { capitalize, formatCount, formatTime, UNKNOWN } from "../../logic/format";
import { barParts, isInBoth } from "../../logic/regions";
import { amend, type Route } from "../../logic/route";
import { RegionName } from "../regions/region_columns";
import { plainHeadings, type WaitColumn } from "../waits/wait_columns";
import { ChangeCell } from "./difference_columns";
import { SummarySides } from "./sides";
import type { TabProps } from "./view";

/** A region has other times and counters than a whole run, so only a metric of samples stays. */
export function regionHref(route: Route, comparison: Comparison, region: string): string {
  const { metric } = route.params;
  return amend(route, { region, metric: metric === comparison.metric.name ? metric : null });
}

function nameCell(row: ComparedRegion): VNode {
  const halves = SIDES.flatMap((side) => row[`${side}_details`] ?? []);
  return (
    <RegionName
      name={row.name}
      depth={row.depth}
      threads={Math.max(...halves.map((half) => half.thread_count))}
      cutCalls={halves.reduce((sum, half) => sum + half.cut_calls, 0)}
      isEstimated={row.estimated}
    />
  );
}

function sideColumns(side: Side, wording: Wording): WaitColumn<ComparedRegion>[] {
  const time = (row: ComparedRegion): string =>
    row[side] === null ? UNKNOWN : wording.value(row[side]);
  return [
    { key: side, label: capitalize(side), class: "col-region-figure numeric", cell: time },
    {
      key: `${side}-parts`,
      label: "",
      class: "col-region-half from-medium",
      cell: (row) => <PartsBar parts={barParts(row[`${side}_details`]?.parts ?? [])} />,
    },
  ];
}

/** "10", or "10 → 20". */
function both(row: ComparedRegion, key: "calls" | "per_call_ns"): string {
  const format = key === "calls" ? formatCount : formatTime;
  const texts = SIDES.map((side) => format(row[`${side}_details`]?.[key]));
  return [...new Set(texts)].join(" → ");
}

function columnsOf({ regions, measure }: Comparison): WaitColumn<ComparedRegion>[] {
  const wording = wordingOf("ns", measure.scale);
  const changes = regions.filter(isInBoth).map((row) => (row.candidate ?? 0) - (row.baseline ?? 0));
  const largest = Math.max(...changes.map(Math.abs));
  const changeCell = (row: ComparedRegion): VNode | undefined => {
    const { baseline, candidate, noise, significant } = row;
    const lacking = SIDES.find((side) => !row[`${side}_details`]);
    if (lacking) return <span class="muted">only in the {otherSide(lacking)}</span>;
    if (baseline === null || candidate === null) return undefined;
    return (
      <ChangeCell
        {...{ largest, wording, noise }}
        change={candidate - baseline}
        before={baseline}
        isSignificant={significant}
      />
    );
  };
  const pair = "col-region-pair numeric from-wide";
  return [
    { key: "name", label: "Region", class: "", cell: nameCell },
    {
      key: "calls",
      label: "Calls",
      hint: "In one execution",
      class: pair,
      cell: (row) => both(row, "calls"),
    },
    { key: "per-call", label: "Per call", class: pair, cell: (row) => both(row, "per_call_ns") },
    ...SIDES.flatMap((side) => sideColumns(side, wording)),
    {
      key: "change",
      label: "Difference",
      hint: "The candidate minus the baseline",
      class: "col-change numeric",
      cell: changeCell,
    },
  ];
}

export function CompareRegions(view: TabProps): VNode {
  const { route, comparison, isStale } = view;
  const table = useRef<HTMLTableElement>(null);
  const columns = columnsOf(comparison);
  const choose = (row: ComparedRegion): void => {
    const region = row.name === comparison.region ? "" : row.name;
    if (isInBoth(row)) navigate(regionHref(route, comparison, region));
  };
  return (
    <>
      <SummarySides {...view} />
      <section class="card data-table difference-table wait-section" aria-busy={isStale}>
        <header>
          <h2>Wall time by region</h2>
          <span class="wait-count muted">
            {scaleLabel(comparison.measure.scale, comparison.work.unit)} · A click on a row judges
            that region alone
          </span>
        </header>
        <Grid
          label="Differences by region"
          table={table}
          rows={comparison.regions}
          columns={columns}
          headings={plainHeadings(columns)}
          identify={({ name }) => name}
          order=""
          isPicked={({ name }) => name === comparison.region}
          onAct={choose}
        />
      </section>
    </>
  );
}
