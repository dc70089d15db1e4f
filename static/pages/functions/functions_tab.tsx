// The hotspot table, with the selected function's callers and callees beside it.

import type { VNode } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import type { GroupReport } from "../../api/explore";
import { Grid, type Steering } from "../../components/grid";
import { Icon } from "../../components/icon";
import { ProblemNotice } from "../../components/notice";
import type { Point } from "../../components/popup_menu";
import { SortHeading } from "../../components/sort_heading";
import { Empty, Loaded } from "../../components/states";
import { useIdleFocus } from "../../hooks/use_idle_focus";
import { usePreference } from "../../hooks/use_preference";
import { navigate } from "../../hooks/use_route";
import { besideColumns, marksText } from "../../logic/columns";
import { type Grouping, groupingOf } from "../../logic/groupings";
import { type HotspotRow, parentIndex } from "../../logic/hotspot_rows";
import { amend, parseId } from "../../logic/route";
import { copyAction, FunctionKeys, FunctionPopup, functionActions } from "../run/function_menu";
import { NoSamples } from "../run/no_samples";
import type { ViewProps } from "../run/view";
import { CallsPanel } from "../trees/calls_panel";
import { hotspotColumns } from "./columns";
import { TableToolbar } from "./table_toolbar";
import { sortOf, useGroups, useHeaviest, useHotspotRows } from "./use_hotspots";
import { useRowActions } from "./use_row_actions";
import { useRowChoice } from "./use_row_choice";

interface Props {
  view: ViewProps;
  grouping: Grouping;
  report: GroupReport;
  isStale: boolean;
}

function HotspotTable({ view, grouping, report, isStale }: Props): VNode {
  const { route } = view;
  const table = useRef<HTMLTableElement>(null);
  const groups = useGroups(view, grouping, report);
  const beside = besideColumns(report);
  const marks = marksText(beside);
  const [rows, fetches] = useHotspotRows(view, grouping, groups.rows, beside);
  const { cursor, choose } = useRowChoice(route, rows, groups);
  const actions = useRowActions(view, grouping);
  const [menu, setMenu] = useState<{ row: HotspotRow; at: Point } | null>(null);
  const [hidesCalls, setHidesCalls] = usePreference("perfboard.calls-closed");
  const columns = hotspotColumns(report, { view, grouping, actions });
  const selected = parseId(route.params.function);
  const atCursor = rows[cursor]?.functionId ?? null;
  // On a group, the last function stays, so that the table keeps its width.
  const described = useMemo<{ id: number | null }>(() => ({ id: null }), [grouping]);
  described.id = selected ?? atCursor ?? described.id;
  useIdleFocus(() => table.current?.focus({ preventScroll: true }));
  const problem = actions.problem ?? groups.problem;

  const act = (row: HotspotRow): void => {
    const source = actions.sourceHref(row);
    // Back from the source then returns to this row.
    choose(row);
    if (source !== null) navigate(source);
    else if (row.isOpen !== undefined) actions.toggle(row);
  };
  const moveTo = (index: number): void => rows[index] && choose(rows[index]);
  const steering: Steering<HotspotRow> = {
    cursor,
    choose,
    openMenu: (row, at) => row.functionId !== null && setMenu({ row, at }),
    keyAction: (key, row) => {
      const toggle = (): void => actions.toggle(row);
      if (key === "ArrowRight")
        return row.isOpen === false ? toggle : () => row.isOpen && moveTo(cursor + 1);
      if (key === "ArrowLeft") return row.isOpen ? toggle : () => moveTo(parentIndex(rows, cursor));
      if (key === " ") return row.isOpen === undefined ? null : toggle;
      if (key === "c") return copyAction(row.name).choose;
      if (row.functionId === null) return key === "f" ? actions.isolator(row) : null;
      return functionActions(view, row.functionId).find((action) => action.key === key)?.choose;
    },
  };

  return (
    <div class="hotspots">
      <div
        class={beside.length ? "card data-table has-columns" : "card data-table"}
        style={{ "--beside": beside.length }}
        aria-busy={isStale || groups.isStale}
      >
        <TableToolbar
          route={route}
          grouping={grouping}
          groups={groups}
          report={report}
          onLeave={() => table.current?.focus()}
        >
          <button
            type="button"
            class="button is-icon calls-toggle"
            title="Callers and callees"
            aria-label="Show callers and callees"
            aria-pressed={!hidesCalls}
            onClick={() => setHidesCalls(hidesCalls ? null : "true")}
          >
            <Icon name="aside" />
          </button>
        </TableToolbar>
        {problem && <ProblemNotice tone="warning" problem={problem} />}
        <Grid
          label="Functions"
          table={table}
          rows={rows}
          columns={columns}
          headings={columns.map((column) => (
            <SortHeading
              key={column.key}
              column={column}
              sort={sortOf(route.params, beside)}
              route={route}
            />
          ))}
          identify={(row) => row.key}
          order={groups.order}
          steering={steering}
          onAct={act}
        >
          {rows.length === 0 && !groups.isStale && (
            <Empty title={`No ${grouping.noun} matches`}>
              Every word must be part of a row's name, module or file.{" "}
              <a href={amend(route, { search: null })}>Clear the search</a>
            </Empty>
          )}
        </Grid>
        {marks && <p class="footnote">{marks}</p>}
      </div>
      {!hidesCalls && described.id !== null && (
        <aside class="card hotspot-calls">
          <CallsPanel view={view} functionId={described.id} waits={isStale} />
        </aside>
      )}
      {menu && (
        <FunctionPopup
          view={view}
          functionId={menu.row.functionId}
          name={menu.row.name}
          at={menu.at}
          onClose={() => setMenu(null)}
        />
      )}
      {selected === null && <FunctionKeys view={view} functionId={atCursor} />}
      {fetches}
    </div>
  );
}

export function FunctionsTab(view: ViewProps): VNode {
  const wanted = groupingOf(view.route.params.by);
  const report = useHeaviest(view, wanted);
  // The last rows stay until the next come, and they are still of the last grouping.
  const shown = useRef(wanted);
  if (!report.isStale) shown.current = wanted;
  return (
    <Loaded resource={report}>
      {(data) =>
        data.rows.length ? (
          <HotspotTable
            view={view}
            grouping={shown.current}
            report={data}
            isStale={report.isStale}
          />
        ) : (
          <NoSamples {...view} />
        )
      }
    </Loaded>
  );
}
