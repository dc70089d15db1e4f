// The columns of a comparison's table of functions. Their keys are what the URL sorts by.
import type { VNode } from "preact";
import type { ComparedRow, Comparison, Side } from "../../api/comparison";
import { FunctionName } from "../../components/function_name";
import type { GridColumn } from "../../components/grid";
import { Bar, Tag } from "../../components/labels";
import type { SortableColumn } from "../../components/sort_heading";
import {
  type Cost,
  changeOf,
  changeTone,
  costOf,
  relativeChange,
  type Wording,
  wordingOf,
} from "../../logic/differences";
import { capitalize, UNKNOWN } from "../../logic/format";
import { compareTabHref, ownSourceHref, type Pair } from "./view";

export type DifferenceColumn = GridColumn<ComparedRow> & SortableColumn;

const MODULE_COLUMN: DifferenceColumn = {
  key: "module",
  label: "Module",
  class: "col-module from-medium muted",
  cell: (row) => <span title={row.module ?? undefined}>{row.module}</span>,
};

const STATUS_HINTS: Record<Exclude<ComparedRow["status"], "both">, string> = {
  new: "Seen only in the candidate",
  vanished: "Seen only in the baseline",
  rare: "Seen in one run, so seldom that the other may have missed it",
  moved: "The other run has its cost in its callers or callees, as when it is inlined",
  unmatched: "Names are missing that would tell whether the other run has it",
};

function nameColumn({ route }: Pair, hints: Map<ComparedRow, string>): DifferenceColumn {
  return {
    key: "name",
    label: "Function",
    class: "col-function",
    cell: (row) => (
      <FunctionName
        name={row.function}
        signature={row.signature}
        href={compareTabHref(route, "source", row.id)}
        tabIndex={-1}
      >
        {hints.get(row) && <span class="namesake muted">{hints.get(row)}</span>}
        {row.status !== "both" && <Tag text={row.status} title={STATUS_HINTS[row.status]} />}
      </FunctionName>
    ),
  };
}

function sideColumn(pair: Pair, side: Side, cost: Cost, wording: Wording): DifferenceColumn {
  const cell = (row: ComparedRow): VNode => {
    const id = row[`${side}_id`];
    if (id === null) return <span class="muted">{UNKNOWN}</span>;
    return (
      <a href={ownSourceHref(pair, side, id)} title={`Source in the ${side}`} tabIndex={-1}>
        {wording.value(costOf(row, side, cost))}
      </a>
    );
  };
  return { key: side, label: capitalize(side), class: "col-side numeric", isNumeric: true, cell };
}

interface ChangeProps {
  change: number;
  /** Zero if the change has nothing to be a share of. */
  before: number;
  noise: number | null;
  isSignificant: boolean;
  /** The change that fills the bar. */
  largest: number;
  wording: Wording;
}

export function ChangeCell(props: ChangeProps): VNode {
  const { change, before, noise, isSignificant, largest, wording } = props;
  return (
    <span
      class={`change tone-${changeTone(change, isSignificant)}`}
      title={noise === null || isSignificant ? undefined : "Within noise"}
    >
      <Bar share={-change / largest} look="less" />
      <Bar share={change / largest} look="more" />
      <span class="change-size">{wording.difference(change)}</span>
      <span class="muted">{noise ? wording.margin(noise) : ""}</span>
      <span class="muted">{before > 0 && relativeChange(change, before)}</span>
    </span>
  );
}

function changeColumn(answer: Comparison, cost: Cost, wording: Wording): DifferenceColumn {
  const largest = answer.rows.reduce(
    (most, row) => Math.max(most, Math.abs(changeOf(row, cost))),
    0,
  );
  const cell = (row: ComparedRow): VNode => (
    <ChangeCell
      {...{ largest, wording }}
      change={changeOf(row, cost)}
      before={row.status === "both" ? costOf(row, "baseline", cost) : 0}
      noise={cost === "self" ? row.noise : row.total_noise}
      isSignificant={cost === "self" ? row.significant : row.total_significant}
    />
  );
  const interval = `${Math.round(answer.confidence * 100)}% interval`;
  return {
    key: "change",
    label: "Difference",
    hint: `The candidate minus the baseline, with its ${interval}. Sorted by size`,
    class: "col-change numeric",
    isNumeric: true,
    cell,
  };
}

export function differenceColumns(
  pair: Pair,
  answer: Comparison,
  cost: Cost,
  hints: Map<ComparedRow, string>,
): DifferenceColumn[] {
  const wording = wordingOf(answer.metric.unit, answer.scale);
  return [
    nameColumn(pair, hints),
    MODULE_COLUMN,
    sideColumn(pair, "baseline", cost, wording),
    sideColumn(pair, "candidate", cost, wording),
    changeColumn(answer, cost, wording),
  ];
}
