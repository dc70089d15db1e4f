import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Comparison } from "../../api/types";
import { type Column, DataTable, moduleColumn } from "../../components/data_table";
import { FunctionName } from "../../components/function_name";
import { Bar, Tag } from "../../components/labels";
import { Select } from "../../components/select";
import { navigate } from "../../hooks/use_route";
import { type Difference, differences } from "../../logic/differences";
import {
  capitalize,
  formatChange,
  formatDifference,
  formatValue,
  UNKNOWN,
} from "../../logic/format";
import { amend, runHref } from "../../logic/route";
import type { Pair } from "./view";

type Side = "baseline" | "candidate";

const COSTS = [
  { value: "self", label: "Self: own code" },
  { value: "total", label: "Total: with callees" },
];

function sourceHref(pair: Pair, side: Side, row: Difference): string {
  const params = { function: row[`${side}_id`], metric: pair.route.params.metric };
  return runHref(pair[side].id, "source", params);
}

/** A function opens where it costs more. */
function costlierHref(pair: Pair, row: Difference): string {
  return sourceHref(pair, row.change < 0 ? "baseline" : "candidate", row);
}

function nameColumn(pair: Pair): Column<Difference> {
  return {
    key: "function",
    label: "Function",
    class: "col-function",
    sortValue: (row) => row.function,
    cell: (row) => (
      <FunctionName
        name={row.function}
        signature={row.signature}
        href={costlierHref(pair, row)}
        tabIndex={-1}
      >
        {row.baseline === null && <Tag text="new" title="Sampled only in the candidate" />}
        {row.candidate === null && <Tag text="vanished" title="Sampled only in the baseline" />}
      </FunctionName>
    ),
  };
}

function sideColumn(pair: Pair, side: Side, unit: string): Column<Difference> {
  return {
    key: side,
    label: capitalize(side),
    class: "col-side numeric",
    isNumeric: true,
    sortValue: (row) => row[side] ?? -1,
    cell: (row) =>
      row[side] === null ? (
        <span class="muted">{UNKNOWN}</span>
      ) : (
        <a href={sourceHref(pair, side, row)} title={`Source in the ${side}`}>
          {formatValue(row[side], unit)}
        </a>
      ),
  };
}

/** Changes are coloured as better or worse only if the verdict finds a difference. */
function changeColumn(comparison: Comparison, largest: number): Column<Difference> {
  const toneOf = (change: number): string => {
    if (!["faster", "slower"].includes(comparison.verdict) || change === 0) return "neutral";
    return change < 0 ? "better" : "worse";
  };
  return {
    key: "change",
    label: "Difference",
    hint: "The candidate minus the baseline, sorted by size",
    class: "col-change numeric",
    isNumeric: true,
    sortValue: (row) => Math.abs(row.change),
    cell: ({ change, baseline, candidate }) => (
      <span class={`change tone-${toneOf(change)}`}>
        <Bar share={-change / largest} look="less" />
        <Bar share={change / largest} look="more" />
        <span>{formatDifference(change, comparison.baseline.metric.unit)}</span>
        <span class="muted">{baseline && candidate ? formatChange(change / baseline) : ""}</span>
      </span>
    ),
  };
}

export function DifferenceTable({
  comparison,
  pair,
}: {
  comparison: Comparison;
  pair: Pair;
}): VNode {
  const { route } = pair;
  const cost = route.params.cost === "total" ? "total" : "self";
  const rows = useMemo(() => differences(comparison.rows, cost), [comparison, cost]);
  const columns = [
    nameColumn(pair),
    moduleColumn<Difference>(),
    sideColumn(pair, "baseline", comparison.baseline.metric.unit),
    sideColumn(pair, "candidate", comparison.candidate.metric.unit),
    changeColumn(comparison, Math.abs(rows[0]?.change ?? 0)),
  ];
  return (
    <DataTable
      label="Differences by function"
      route={route}
      rows={rows}
      columns={columns}
      defaultSort="-change"
      tools={
        <Select
          aria-label="Cost"
          choices={COSTS}
          value={cost}
          onChoose={(value) => navigate(amend(route, { cost: value }))}
        />
      }
      identify={(row) => `${row.baseline_id} ${row.candidate_id}`}
      onOpen={(row) => navigate(costlierHref(pair, row))}
    />
  );
}
