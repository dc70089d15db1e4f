// The hottest memory instructions: how they walk through memory, and what the hardware measured.
import type { VNode } from "preact";
import type { Instruction, MeasuredInstruction, Memory, Pattern } from "../../api/memory";
import { navigate } from "../../hooks/use_route";
import { capitalize, formatCount } from "../../logic/format";
import { accessLabel, strideLabel, usedLabel } from "../../logic/memory";
import type { ViewProps } from "../run/view";
import { CostCell } from "../trees/tree_columns";
import type { WaitColumn } from "../waits/wait_columns";
import { codeColumns, placeHref } from "./code_link";
import { MemorySection, MemoryTable } from "./memory_table";

interface Props {
  view: ViewProps;
  memory: Memory;
}

const ACCESS_COLUMN: WaitColumn<Pattern | MeasuredInstruction> = {
  key: "access",
  label: "Access",
  class: "col-memory-kind from-medium",
  cell: accessLabel,
};

function PatternKind({ kind, wasteful, agreeing, bursts }: Pattern): VNode {
  return (
    <span
      class={wasteful ? "sharing-kind tone-worse" : undefined}
      title={`So in ${agreeing} of the ${bursts} times that it was followed`}
    >
      {capitalize(kind)}
      {wasteful && ", wasteful"}
    </span>
  );
}

function patternColumns(lineBytes: number): WaitColumn<Pattern>[] {
  return [
    ACCESS_COLUMN,
    {
      key: "data",
      label: "Data",
      class: "col-memory-name from-wide",
      cell: ({ data }) => <code title={data ?? undefined}>{data}</code>,
    },
    { key: "kind", label: "Pattern", class: "col-memory-access", cell: PatternKind },
    {
      key: "stride",
      label: "Stride",
      hint: "How far it moves in one iteration of the source's loop",
      class: "col-memory-figure numeric",
      cell: strideLabel,
    },
    {
      key: "used",
      label: "Uses",
      hint: "Of each cache line that it fetches",
      class: "col-memory-figure numeric from-small",
      cell: (pattern) => usedLabel(pattern, lineBytes),
    },
    {
      key: "time",
      label: "Time of its loop",
      hint: "The CPU time in the loop's body. The instructions of one loop have the same",
      class: "col-cost numeric from-medium",
      cell: ({ time_ns, share }) => (
        <CostCell cost={time_ns} whole={time_ns / share} unit="ns" look="heat" />
      ),
    },
  ];
}

const MEASURED_COLUMNS: WaitColumn<MeasuredInstruction>[] = [
  ACCESS_COLUMN,
  {
    key: "sources",
    label: "Data came from",
    class: "from-medium",
    cell: ({ sources }) => {
      const parts = Object.entries(sources).map(
        ([name, count]) => `${name}: ${formatCount(count)}`,
      );
      return <span title={parts.join("\n")}>{parts.join(", ")}</span>;
    },
  },
  {
    key: "samples",
    label: "Samples",
    class: "col-memory-figure numeric",
    cell: ({ samples }) => formatCount(samples),
  },
  {
    key: "hitm",
    label: "HITM",
    hint: "Loads that took the line from another core",
    class: "col-memory-small numeric from-small",
    cell: ({ hitm }) => formatCount(hitm),
  },
  {
    key: "latency",
    label: "Cycles",
    hint: "The mean latency of the sampled loads",
    class: "col-memory-figure numeric",
    cell: ({ latency_cycles }) => formatCount(latency_cycles && Math.round(latency_cycles)),
  },
];

interface TableProps<Row> {
  view: ViewProps;
  title: string;
  aside: string;
  rows: Row[];
  columns: WaitColumn<Row>[];
}

function InstructionTable<Row extends Instruction>(props: TableProps<Row>): VNode {
  const { view, title, aside, rows, columns } = props;
  return (
    <MemorySection title={title} aside={aside}>
      {rows.length === 0 ? (
        <p class="memory-none muted">
          None was measured. If no breakpoint could be set, the summary says why.
        </p>
      ) : (
        <MemoryTable
          label={title}
          rows={rows}
          columns={[...codeColumns<Row>(view, (row) => row), ...columns]}
          identify={({ module, code_address }) => `${module} ${code_address}`}
          onAct={(row) => navigate(placeHref(view, row))}
        />
      )}
    </MemorySection>
  );
}

export function PatternTable({ view, memory }: Props): VNode {
  return (
    <InstructionTable
      view={view}
      title="Access patterns"
      aside="Measured with a breakpoint"
      rows={memory.patterns}
      columns={patternColumns(memory.line_bytes)}
    />
  );
}

export function MeasuredTable({ view, memory }: Props): VNode {
  return (
    <InstructionTable
      view={view}
      title="Loads and stores"
      aside="Measured by hardware"
      rows={memory.instructions}
      columns={MEASURED_COLUMNS}
    />
  );
}
