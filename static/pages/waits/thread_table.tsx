// How each thread spent its life, and how long it waited for a CPU.
import type { VNode } from "preact";
import { useMemo, useRef } from "preact/hooks";
import type { WaitingThread, Waits } from "../../api/waits";
import { Grid } from "../../components/grid";
import { PartsBar, ReasonName } from "../../components/reasons";
import { SortHeading } from "../../components/sort_heading";
import { navigate } from "../../hooks/use_route";
import { formatShare, formatTime, plural } from "../../logic/format";
import { amend } from "../../logic/route";
import { parseSort } from "../../logic/rows";
import { parseIds } from "../../logic/selection";
import { describeThread, threadName } from "../../logic/tracks";
import { blockedNs, lifetimeParts, mainReason, sortThreads } from "../../logic/wait_rows";
import type { ViewProps } from "../run/view";
import type { WaitColumn } from "./wait_columns";

type Column = WaitColumn<WaitingThread>;

function figure(key: string, label: string, hint: string, cell: Column["cell"], from = ""): Column {
  return { key, label, hint, cell, isNumeric: true, class: `col-thread-figure numeric ${from}` };
}

function share(label: string, hint: string, timeOf: (thread: WaitingThread) => number): Column {
  const cell = (thread: WaitingThread): VNode => (
    <span title={formatTime(timeOf(thread))}>
      {formatShare(timeOf(thread) / thread.lifetime_ns)}
    </span>
  );
  const key = label.toLowerCase();
  return figure(key, label, `The share of its lifetime ${hint}`, cell, "from-small");
}

function nameColumn(isRepeated: boolean): Column {
  const cell = (thread: WaitingThread): VNode => (
    <span title={describeThread(thread, isRepeated)}>
      {threadName(thread)}{" "}
      <span class="muted">
        {isRepeated && `#${thread.execution} `}
        {thread.tid}
      </span>
    </span>
  );
  return { key: "name", label: "Thread", class: "col-thread-name", cell };
}

const COLUMNS: Column[] = [
  figure("waited", "Waited", "Its part of the selection", ({ total }) => formatTime(total)),
  {
    key: "reason",
    label: "Most for",
    hint: "The largest reason in that",
    class: "col-thread-reason from-small",
    cell: (thread) => {
      const reason = mainReason(thread);
      return reason && <ReasonName name={reason} />;
    },
  },
  {
    key: "lifetime",
    label: "Lifetime",
    hint: "As far as it was recorded and lies in the selected range",
    class: "col-thread-life from-medium",
    isNumeric: true,
    cell: (thread) => (
      <span class="thread-life">
        <span class="numeric">{formatTime(thread.lifetime_ns)}</span>
        <PartsBar parts={lifetimeParts(thread)} />
      </span>
    ),
  },
  share("Running", "on a CPU", (thread) => thread.running_ns),
  share("Runnable", "in which it waited for a CPU", (thread) => thread.runnable_ns),
  share("Blocked", "in which it could not run, without idle waits", blockedNs),
  share("Idle", "in which it waited for work, or for others", (thread) => thread.idle_ns),
  figure("delay", "Delay", "Scheduling delay: all the time that it waited for a CPU", (thread) => (
    <span title={plural(thread.delays, "time")}>{formatTime(thread.runnable_ns)}</span>
  )),
  figure(
    "mean",
    "Mean",
    "Its mean scheduling delay",
    ({ mean_delay_ns }) => formatTime(mean_delay_ns === null ? null : Math.round(mean_delay_ns)),
    "from-wide",
  ),
  figure(
    "longest",
    "Longest",
    "Its longest scheduling delay",
    ({ longest_delay_ns }) => formatTime(longest_delay_ns || null),
    "from-wide",
  ),
];

export function ThreadTable({ view, waits }: { view: ViewProps; waits: Waits }): VNode {
  const { route, run } = view;
  const table = useRef<HTMLTableElement>(null);
  const order = route.params.sort ?? "-waited";
  const sort = parseSort(order);
  const rows = useMemo(() => sortThreads(waits.threads, sort), [waits, order]);
  const chosen = parseIds(route.params.threads);
  const columns = [nameColumn(run.repeat > 1), ...COLUMNS];
  const isolate = ({ thread_id }: WaitingThread): void => {
    const isAlone = chosen.length === 1 && chosen[0] === thread_id;
    navigate(amend(route, { threads: isAlone ? null : thread_id }));
  };
  return (
    <Grid
      label="Threads' states"
      table={table}
      rows={rows}
      columns={columns}
      headings={columns.map((column) => (
        <SortHeading key={column.key} column={column} sort={sort} route={route} />
      ))}
      identify={({ thread_id }) => thread_id}
      order={order}
      isPicked={({ thread_id }) => chosen.includes(thread_id ?? -1)}
      onAct={isolate}
    />
  );
}
