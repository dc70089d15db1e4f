import type { VNode } from "preact";
import type { GroupReport } from "../../api/explore";
import { ColumnCell } from "../../components/column_parts";
import type { GridColumn } from "../../components/grid";
import type { SortableColumn } from "../../components/sort_heading";
import { besideColumns, columnHint, columnTitle } from "../../logic/columns";
import { formatCount } from "../../logic/format";
import type { HotspotRow } from "../../logic/hotspot_rows";
import { weighsWaits } from "../../logic/metrics";
import { placeName } from "../../logic/names";
import { CostCell } from "../trees/tree_columns";
import { NameCell, type NameProps } from "./name_cell";

type Column = GridColumn<HotspotRow> & SortableColumn;

const FEW_COLUMNS = 3;

function costColumn({ total, metric }: GroupReport, key: "self" | "total"): Column {
  const isSelf = key === "self";
  const cell = (row: HotspotRow): VNode | null => {
    const cost = row[key];
    return cost === null ? null : (
      <CostCell cost={cost} whole={total} unit={metric.unit} look={isSelf ? "heat" : "soft"} />
    );
  };
  return {
    key,
    label: isSelf ? "Self" : "Total",
    hint: isSelf
      ? "In its own code. For a caller, the part of that which came through it"
      : "In its own code and all that it calls",
    class: isSelf ? "col-cost numeric" : "col-cost numeric from-small",
    isNumeric: true,
    cell,
  };
}

const FACT_COLUMNS: Column[] = [
  {
    key: "samples",
    label: "Samples",
    hint: "Taken in its own code",
    class: "col-samples numeric if-roomy muted",
    isNumeric: true,
    cell: ({ facts }) => facts.samples !== undefined && formatCount(facts.samples),
  },
  {
    key: "module",
    label: "Module",
    class: "col-module from-medium muted",
    cell: ({ facts, kind }) =>
      kind !== "group" && <span title={facts.module ?? undefined}>{facts.module}</span>,
  },
  {
    key: "file",
    label: "Source",
    class: "col-place if-roomy muted",
    cell: ({ facts: { file = null, line = null } }) => (
      <span title={file ?? undefined}>{placeName(file, line)}</span>
    ),
  },
];

function eventColumns(report: GroupReport): Column[] {
  return besideColumns(report).map((column) => ({
    key: column.name,
    label: columnTitle(column),
    hint: `In its own code. ${columnHint(column)}`,
    class: "col-beside numeric",
    isNumeric: true,
    cell: ({ facts }) => <ColumnCell column={column} holder={facts} result={report} />,
  }));
}

export function hotspotColumns(report: GroupReport, context: Omit<NameProps, "row">): Column[] {
  const name: Column = {
    key: "name",
    label: context.grouping.label,
    class: "col-function",
    cell: (row) => <NameCell row={row} {...context} />,
  };
  // A line's row has its place beside its name, which needs the room. Waits are not sampled.
  const facts = FACT_COLUMNS.filter(({ key }) =>
    key === "samples" ? !weighsWaits(report.metric.name) : context.grouping.by !== "line",
  );
  const events = eventColumns(report);
  const costs = [costColumn(report, "self"), costColumn(report, "total")];
  if (events.length === 0) return [name, ...costs, ...facts];
  const module = facts.filter(({ key }) => key === "module");
  const room = events.length > FEW_COLUMNS ? "if-spacious" : "if-roomy";
  return [
    name,
    ...costs,
    ...events,
    ...module.map((each) => ({ ...each, class: `${each.class} ${room}` })),
  ];
}
