// The processes and threads of a system run. One click starts a task on one.
import type { VNode } from "preact";
import type { ProcessFigure, ProcessUse, ProcessUses } from "../../api/system";
import type { Summary } from "../../api/types";
import { Button } from "../../components/button";
import { FailureDialog } from "../../components/failure_dialog";
import { Tag } from "../../components/labels";
import { SearchBox } from "../../components/search_box";
import { Select } from "../../components/select";
import { type SortableColumn, SortHeading } from "../../components/sort_heading";
import { Empty, Loaded } from "../../components/states";
import { navigate } from "../../hooks/use_route";
import { formatCount, formatTime, formatValue, plural } from "../../logic/format";
import { formatBusy } from "../../logic/processes";
import { amend, parseId, type Route } from "../../logic/route";
import { parseSort } from "../../logic/rows";
import { isActive } from "../../logic/run_status";
import { NO_FILTERS } from "../../logic/selection";
import { mayStillRun } from "../../logic/system_processes";
import { useResult, type ViewProps } from "../run/view";
import { type Attach, useAttach } from "./use_attach";

const PAGE_SIZE = 100;

// biome-ignore format: a line for each column
const FIGURES: [key: ProcessFigure, label: string, unit: string, hint: string, look?: string][] = [
  ["cpu_share", "CPU", "share", "Over the whole run. 100% is one CPU"],
  ["system_share", "System", "share", "The part of that in the kernel", "from-wide"],
  ["runnable_share", "Runnable", "share", "Waiting for a CPU, summed over threads", "from-broad"],
  ["resident_bytes", "Memory", "bytes", "The most that was resident"],
  ["read_bytes_per_s", "Read", "bytes/s", "From storage", "from-broad"],
  ["write_bytes_per_s", "Written", "bytes/s", "To storage", "from-broad"],
  ["minor_faults_per_s", "Faults", "count/s", "Minor page faults", "from-huge"],
  ["major_faults_per_s", "Major", "count/s", "Page faults that read from storage", "from-huge"],
  ["voluntary_switches_per_s", "Switches", "count/s", "How often it gave up its CPU", "from-large"],
  ["involuntary_switches_per_s", "Preempted", "count/s", "How often its CPU was taken", "from-huge"],
];

function columnsFor(isOfThreads: boolean): SortableColumn[] {
  const count = { class: "col-id numeric from-small", isNumeric: true };
  return [
    { key: "name", label: isOfThreads ? "Thread" : "Process", class: "" },
    { key: "pid", label: "PID", class: "col-id numeric" },
    isOfThreads
      ? { ...count, key: "tid", label: "TID", isNumeric: false }
      : { ...count, key: "threads", label: "Threads" },
    { key: "account", label: "Account", class: "col-use from-large" },
    ...FIGURES.map(([key, label, , hint, look = ""]) => ({
      key,
      label,
      hint,
      class: `col-use numeric ${look}`,
      isNumeric: true,
    })),
  ];
}

function figureText(value: number | null, unit: string): string {
  if (value === 0) return "0";
  return unit === "share" && (value ?? 0) >= 1 ? formatBusy(value) : formatValue(value, unit);
}

function Starters({ row, attach }: { row: ProcessUse; attach: Attach }): VNode {
  const starter = (analysis: string, label: string): VNode => (
    <Button
      look="quiet"
      label={label}
      title={`Starts a ${analysis} task on ${row.process}, PID ${row.pid}`}
      disabled={attach.action.isBusy}
      onClick={() => attach.start?.(row, analysis)}
    />
  );
  return (
    <td class="col-starters">
      {mayStillRun(row) && starter("hotspot", "Hotspots")}
      {mayStillRun(row) && starter("wait", "Waits")}
    </td>
  );
}

function Row({ row, view, attach }: { row: ProcessUse; view: ViewProps; attach: Attach }): VNode {
  const threads = amend(view.route, { by: "thread", pid: row.pid, search: null, page: null });
  return (
    <tr>
      <th scope="row" title={row.name}>
        <bdi>{row.name}</bdi>{" "}
        {row.process !== row.name && <bdi class="muted">in {row.process}</bdi>}{" "}
        {row.kernel && <Tag text="kernel" />} {row.ended && <Tag text="ended" />}{" "}
        {view.run.repeat > 1 && <Tag text={`execution ${row.execution}`} />}
      </th>
      <td class="numeric">{row.pid}</td>
      <td class="numeric from-small">
        {row.tid ??
          (row.threads > 1 ? (
            <a href={threads} title="See its threads">
              {row.threads}
            </a>
          ) : (
            1
          ))}
      </td>
      <td class="from-large">{row.account}</td>
      {FIGURES.map(([key, , unit, , look = ""]) => (
        <td key={key} class={`numeric ${look} ${row[key] ? "" : "muted"}`}>
          {figureText(row[key], unit)}
        </td>
      ))}
      {attach.start && <Starters row={row} attach={attach} />}
    </tr>
  );
}

function Toolbar({ uses, page, route }: { uses: ProcessUses; page: number; route: Route }): VNode {
  const { pid } = route.params;
  const count = uses.row_count;
  const choices = [
    { value: "process", label: "Processes" },
    { value: "thread", label: "Threads" },
  ];
  return (
    <div class="toolbar">
      <SearchBox label="Search names, accounts and ids" route={route} />
      <Select
        aria-label="Rows"
        value={uses.by}
        choices={choices}
        onChoose={(by) => navigate(amend(route, { by, pid: null, page: null }))}
      />
      {pid && (
        <Button
          icon="close"
          label={`Only PID ${pid}`}
          href={amend(route, { pid: null, page: null })}
        />
      )}
      <div class="toolbar-end">
        <span class="muted">
          {count > PAGE_SIZE &&
            `${formatCount((page - 1) * PAGE_SIZE + 1)} to ${formatCount(Math.min(count, page * PAGE_SIZE))} of `}
          {uses.by === "thread" ? plural(count, "thread") : plural(count, "process", "processes")}
        </span>
        {(count > PAGE_SIZE || page > 1) && (
          <>
            <Button
              label="Previous"
              href={amend(route, { page: page - 1 })}
              disabled={page === 1}
            />
            <Button
              label="Next"
              href={amend(route, { page: page + 1 })}
              disabled={page * PAGE_SIZE >= count}
            />
          </>
        )}
      </div>
    </div>
  );
}

function NoRows({ route, run }: ViewProps): VNode {
  const all = amend(route, { search: null, pid: null, page: null });
  if (route.params.search || route.params.pid || route.params.page)
    return <Empty title="Nothing fits" actions={<Button label="Show all" href={all} />} />;
  return (
    <Empty title={isActive(run) ? "No processes yet" : "No processes were seen"}>
      They are listed from the first readings on.
    </Empty>
  );
}

function Footnote({ view, summary }: { view: ViewProps; summary: Summary | undefined }): VNode {
  const unseen = summary?.counters.find(({ name }) => name === "unattributed-cpu-time")?.value;
  return (
    <p class="footnote">
      {unseen
        ? `About ${formatTime(unseen)} of CPU time went to interrupts, or to processes that were brief or hidden. `
        : ""}
      {isActive(view.run) && "A task that is started now waits until this run has ended. "}
      {!view.run.node && (
        <>
          To profile a process, run <code>perfboard record -o FILE --pid PID</code> on its machine.
        </>
      )}
    </p>
  );
}

export function ProcessesTab(view: ViewProps): VNode {
  const { route } = view;
  const { by, pid, search, sort = "-cpu_share" } = route.params;
  const page = parseId(route.params.page) || 1;
  const query = {
    ...NO_FILTERS,
    by,
    pid,
    search,
    sort,
    offset: (page - 1) * PAGE_SIZE,
    limit: PAGE_SIZE,
  };
  const uses = useResult<ProcessUses>(view, "processes", query, { keepsPrevious: true });
  const summary = useResult<Summary>(view, "summary", NO_FILTERS).data;
  const attach = useAttach(view, summary);
  const firstPage = { ...route, params: { ...route.params, page: undefined } };
  return (
    <Loaded resource={uses}>
      {(data) => (
        <>
          <section class="card data-table process-uses" aria-label="Processes">
            <Toolbar uses={data} page={page} route={route} />
            <div class="scroller">
              <table>
                <thead>
                  <tr>
                    {columnsFor(data.by === "thread").map((column) => (
                      <SortHeading
                        key={column.key}
                        column={column}
                        sort={parseSort(sort)}
                        route={firstPage}
                      />
                    ))}
                    {attach.start && <th class="col-starters">Start a task</th>}
                  </tr>
                </thead>
                <tbody>
                  {data.rows.map((row) => (
                    <Row
                      key={[row.execution, row.pid, row.tid, row.ended].join()}
                      row={row}
                      view={view}
                      attach={attach}
                    />
                  ))}
                </tbody>
              </table>
              {data.rows.length === 0 && <NoRows {...view} />}
            </div>
          </section>
          <Footnote view={view} summary={summary} />
          <FailureDialog action={attach.action} />
        </>
      )}
    </Loaded>
  );
}
