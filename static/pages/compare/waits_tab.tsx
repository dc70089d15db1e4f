// How the time for each reason changed. A row filters the whole comparison.
import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import type { ComparedReason, Side } from "../../api/comparison";
import type { Waits } from "../../api/waits";
import { Grid } from "../../components/grid";
import { ReasonName } from "../../components/reasons";
import { Empty } from "../../components/states";
import { useResource } from "../../hooks/use_resource";
import { navigate } from "../../hooks/use_route";
import { SIDES, wordingOf } from "../../logic/differences";
import { capitalize, metricLabel } from "../../logic/format";
import { WAIT_TIME } from "../../logic/metrics";
import { amend, withQuery } from "../../logic/route";
import { hasLabel, type Label, toggleLabel, withLabel } from "../../logic/selection";
import { SiteLink } from "../waits/site_link";
import { plainHeadings, type WaitColumn } from "../waits/wait_columns";
import { ChangeCell } from "./difference_columns";
import { SummarySides } from "./sides";
import { ownSourceHref, type TabProps } from "./view";

function labelOf({ reason }: ComparedReason): Label {
  return { key: "reason", value: reason };
}

function useOwnWaits({ pair, route }: TabProps, side: Side): Waits | undefined {
  const { labels, region, idle } = route.params;
  const query = { labels, region, idle, limit: 20 };
  return useResource<Waits>(withQuery(`runs/${pair[side].id}/waits`, query)).data;
}

function ReasonTable({ view, rows }: { view: TabProps; rows: ComparedReason[] }): VNode {
  const { route, pair, comparison, isStale } = view;
  const { labels } = route.params;
  const table = useRef<HTMLTableElement>(null);
  const own = {
    baseline: useOwnWaits(view, "baseline"),
    candidate: useOwnWaits(view, "candidate"),
  };
  const wording = wordingOf(comparison.metric.unit, comparison.scale);
  const largest = Math.max(...rows.map((row) => Math.abs(row.candidate - row.baseline)));

  const siteCell = (row: ComparedReason): VNode | undefined => {
    const side = row.candidate > row.baseline ? "candidate" : "baseline";
    const site = own[side]?.reasons.find(({ reason }) => reason === row.reason)?.sites[0];
    if (!site) return undefined;
    const place = { file: site.file, line: site.line, labels: withLabel(labels, labelOf(row)) };
    return <SiteLink site={site} href={ownSourceHref(pair, side, site.function_id, place)} />;
  };
  const columns: WaitColumn<ComparedReason>[] = [
    {
      key: "name",
      label: "Reason",
      class: "col-side",
      cell: (row) => <ReasonName name={row.reason} />,
    },
    {
      key: "site",
      label: "Heaviest call site",
      hint: "In the run that waited longer for this reason",
      class: "from-medium",
      cell: siteCell,
    },
    ...SIDES.map((side) => ({
      key: side,
      label: capitalize(side),
      class: "col-side numeric",
      cell: (row: ComparedReason) => wording.value(row[side]),
    })),
    {
      key: "change",
      label: "Difference",
      hint: "The candidate minus the baseline",
      class: "col-change numeric",
      cell: ({ baseline, candidate, noise, significant }) => (
        <ChangeCell
          {...{ largest, wording, noise }}
          change={candidate - baseline}
          before={baseline}
          isSignificant={significant}
        />
      ),
    },
  ];
  return (
    <section class="card data-table difference-table wait-section" aria-busy={isStale}>
      <header>
        <h2>{metricLabel(comparison.metric.name)} by reason</h2>
        <span class="wait-count muted">A click on a row filters the comparison</span>
      </header>
      <Grid
        label="Differences by reason"
        table={table}
        rows={rows}
        columns={columns}
        headings={plainHeadings(columns)}
        identify={({ reason }) => reason}
        order=""
        isPicked={(row) => hasLabel(labels, labelOf(row))}
        onAct={(row) => navigate(amend(route, { labels: toggleLabel(labels, labelOf(row)) }))}
      >
        {rows.length === 0 && <Empty title="Neither run has such waits" />}
      </Grid>
    </section>
  );
}

export function CompareWaits(view: TabProps): VNode {
  const rows = view.comparison.wait_reasons;
  return (
    <>
      <SummarySides {...view} />
      {rows ? (
        <ReasonTable view={view} rows={rows} />
      ) : (
        <Empty title="This metric does not weigh waits">
          <a href={amend(view.route, { metric: WAIT_TIME })}>Compare the wait time</a>
        </Empty>
      )}
    </>
  );
}
