// Both runs' totals, and their functions. The server searches, sorts and limits them.
import type { VNode } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import type { ComparedRow, Comparison } from "../../api/comparison";
import type { Choice } from "../../api/types";
import { Button } from "../../components/button";
import { Grid } from "../../components/grid";
import { SourceTag } from "../../components/labels";
import { SearchBox } from "../../components/search_box";
import { Select } from "../../components/select";
import { SortHeading } from "../../components/sort_heading";
import { Empty, Loaded } from "../../components/states";
import { type Resource, useResource } from "../../hooks/use_resource";
import { navigate } from "../../hooks/use_route";
import { type Cost, rowQuery } from "../../logic/differences";
import { formatCount, metricLabel, plural } from "../../logic/format";
import { namesakeHints } from "../../logic/namesakes";
import { amend, parseId, type Route, withQuery } from "../../logic/route";
import { parseSort } from "../../logic/rows";
import { CostChoice, chosenCost } from "./cost_choice";
import { differenceColumns } from "./difference_columns";
import { SummarySides } from "./sides";
import { useSteering } from "./use_steering";
import { compareTabHref, FIRST_ROWS, type TabProps } from "./view";

const GROWTH = 4;

function filterChoices({ counts }: Comparison, cost: Cost): Choice[] {
  const significant = cost === "self" ? counts.significant : counts.total_significant;
  return [
    { value: "", label: "All functions" },
    { value: "significant", label: `Beyond noise (${formatCount(significant)})` },
    { value: "new", label: `New (${formatCount(counts.new)})` },
    { value: "vanished", label: `Vanished (${formatCount(counts.vanished)})` },
  ];
}

function NoRows({ route }: { route: Route }): VNode {
  if (!route.params.search && !route.params.only) {
    return <Empty title="Neither run has samples">Open the runs to see why.</Empty>;
  }
  return (
    <Empty title="No function matches">
      <a href={amend(route, { search: null, only: null })}>Show all functions</a>
    </Empty>
  );
}

/** A function that another tab selected may lie past the rows at hand. It then comes last. */
function useRowsWithSelected(
  { route, query }: TabProps,
  answer?: Comparison,
): ComparedRow[] | null {
  const id = useRef(parseId(route.params.function)).current;
  const isBeyond =
    id !== null &&
    answer !== undefined &&
    !(route.params.search || route.params.only) &&
    !answer.rows.some((row) => row.id === id);
  const extra = useResource<Comparison>(isBeyond ? withQuery("compare", { ...query, id }) : null);
  return useMemo(() => {
    if (!answer || (isBeyond && !extra.data && !extra.error)) return null;
    return [...answer.rows, ...(extra.data?.rows ?? [])];
  }, [answer, isBeyond, extra.data, extra.error]);
}

/** Comparing large runs takes a while, so the rows that the page has are not asked for again. */
function useRows(view: TabProps, cost: Cost): Resource<Comparison> & { showMore: () => void } {
  const wanted = rowQuery(view.route.params, cost);
  const asked = withQuery("compare", { ...view.query, ...wanted });
  const [more, setMore] = useState({ asked, limit: FIRST_ROWS });
  const limit = more.asked === asked ? more.limit : FIRST_ROWS;
  const isAtHand =
    limit === FIRST_ROWS && wanted.sort === "-change" && !wanted.search && !wanted.only;
  const own = useResource<Comparison>(isAtHand ? null : `${asked}&limit=${limit}`, {
    takesTurns: true,
  });
  const fresh = isAtHand ? view.comparison : own.data;
  const last = useRef(fresh);
  last.current = own.error ? own.data : (fresh ?? last.current);
  return {
    ...own,
    data: last.current,
    isStale: isAtHand ? view.isStale : !fresh,
    showMore: () => setMore({ asked, limit: limit * GROWTH }),
  };
}

function DifferenceTable(view: TabProps): VNode {
  const { route, pair, comparison } = view;
  const cost = chosenCost(route) ?? "self";
  const { showMore, ...resource } = useRows(view, cost);
  const answer = resource.data;
  const rows = useRowsWithSelected(view, answer);

  // The table starts over when rows in a new order arrive, not when they are asked for.
  const order = useRef("");
  if (!resource.isStale) order.current = withQuery("", rowQuery(route.params, cost));

  const table = useRef<HTMLTableElement>(null);
  const steering = useSteering(view, rows, { order: order.current, isStale: resource.isStale });
  const sort = parseSort(route.params.sort ?? "-change");
  const hints = useMemo(() => namesakeHints(rows ?? []), [rows]);
  const columns = differenceColumns(pair, answer ?? comparison, cost, hints);
  const isCut = answer !== undefined && answer.rows.length < answer.row_count;
  return (
    <div class="card data-table difference-table" aria-busy={resource.isStale}>
      <div class="toolbar">
        <SearchBox label="Search functions" route={route} onLeave={() => table.current?.focus()} />
        <CostChoice route={route} cost={cost} />
        <Select
          aria-label="Show"
          choices={filterChoices(comparison, cost)}
          value={route.params.only ?? ""}
          onChoose={(only) => navigate(amend(route, { only }))}
        />
        <span class="toolbar-end muted">
          <SourceTag metric={comparison.metric} />
          {metricLabel(comparison.metric.name)} ·{" "}
          {isCut && `${formatCount(answer.rows.length)} of `}
          {plural((answer ?? comparison).row_count, "function")}
        </span>
      </div>
      <Loaded resource={{ ...resource, data: rows ?? undefined }}>
        {(loaded) => (
          <Grid
            label="Differences by function"
            table={table}
            rows={loaded}
            columns={columns}
            headings={columns.map((column) => (
              <SortHeading key={column.key} column={column} sort={sort} route={route} />
            ))}
            identify={(row) => row.id}
            order={order.current}
            steering={steering}
            onAct={(row) => navigate(compareTabHref(route, "source", row.id))}
          >
            {loaded.length === 0 && <NoRows route={route} />}
            {isCut && (
              <div class="more-rows">
                <Button label="Show more" onClick={showMore} />
              </div>
            )}
          </Grid>
        )}
      </Loaded>
      {steering.menu}
    </div>
  );
}

export function FunctionsTab(view: TabProps): VNode {
  return (
    <>
      <SummarySides {...view} />
      <DifferenceTable {...view} />
    </>
  );
}
