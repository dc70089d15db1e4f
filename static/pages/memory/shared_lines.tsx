// The cache lines that threads fight over, costliest first, and the chosen one in detail.
import type { VNode } from "preact";
import type { Memory, SharedLine } from "../../api/memory";
import { navigate } from "../../hooks/use_route";
import { formatCount, plural } from "../../logic/format";
import { chosenLine, lineKey, lineParams, SHARING_LOOKS } from "../../logic/memory";
import { amend } from "../../logic/route";
import type { ViewProps } from "../run/view";
import { CostCell } from "../trees/tree_columns";
import type { WaitColumn } from "../waits/wait_columns";
import { codeColumns } from "./code_link";
import { LineDetails } from "./line_details";
import { MemorySection, MemoryTable } from "./memory_table";

const TITLE = "Shared cache lines";

const LINE_COLUMNS: WaitColumn<SharedLine>[] = [
  {
    key: "line",
    label: "Cache line",
    class: "col-memory-line from-medium",
    cell: ({ address }) => <code>{address}</code>,
  },
  {
    key: "data",
    label: "Data",
    class: "col-memory-name",
    cell: ({ data }) => <code title={data ?? undefined}>{data}</code>,
  },
  {
    key: "kind",
    label: "Judged",
    class: "col-memory-kind",
    cell: ({ kind }) => (
      <span class={`sharing-kind tone-${SHARING_LOOKS[kind].tone}`}>
        {SHARING_LOOKS[kind].label}
      </span>
    ),
  },
];

const FIGURE_COLUMNS: WaitColumn<SharedLine>[] = [
  {
    key: "threads",
    label: "Threads",
    class: "col-memory-small numeric from-medium",
    cell: ({ threads }) => formatCount(threads),
  },
  {
    key: "evidence",
    label: "Evidence",
    hint: "Inferred from timer samples, or measured by the hardware",
    class: "col-memory-kind muted from-wide",
    cell: ({ hitm }) => (hitm > 0 ? `${formatCount(hitm)} HITM` : "inferred"),
  },
  {
    key: "time",
    label: "Time",
    hint: "CPU time in accesses that met another thread's, with its share of the selection",
    class: "col-cost numeric",
    cell: ({ time_ns, share }) =>
      time_ns && share ? (
        <CostCell cost={time_ns} whole={time_ns / share} unit="ns" look="heat" />
      ) : null,
  },
];

export function SharedLines({ view, memory }: { view: ViewProps; memory: Memory }): VNode {
  const { lines, line_count, line_bytes } = memory;
  const chosen = chosenLine(lines, view.route.params);
  if (!chosen) {
    return (
      <MemorySection title={TITLE} aside="">
        <p class="memory-none muted">No two threads were seen to fight over a cache line.</p>
      </MemorySection>
    );
  }
  const count = `${plural(line_count, "line")} of ${line_bytes} bytes`;
  const place = codeColumns<SharedLine>(view, (line) => line).slice(0, 1);
  return (
    <>
      <MemorySection
        title={TITLE}
        aside={lines.length < line_count ? `The costliest ${lines.length} of ${count}` : count}
      >
        <MemoryTable
          label={TITLE}
          rows={lines}
          columns={[...LINE_COLUMNS, ...place, ...FIGURE_COLUMNS]}
          identify={lineKey}
          picked={chosen}
          onAct={(line) => navigate(amend(view.route, lineParams(line)), { replace: true })}
        />
      </MemorySection>
      <LineDetails key={lineKey(chosen)} view={view} line={chosen} lineBytes={line_bytes} />
    </>
  );
}
