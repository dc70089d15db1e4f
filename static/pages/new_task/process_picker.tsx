import type { VNode } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import type { Process, ProcessList } from "../../api/types";
import { Button } from "../../components/button";
import { Grid, type GridColumn } from "../../components/grid";
import { Icon } from "../../components/icon";
import { NodeSelect } from "../../components/node_select";
import { ProblemNotice } from "../../components/notice";
import { SearchInput } from "../../components/search_box";
import { Empty, Loading } from "../../components/states";
import type { NodeChoice } from "../../hooks/use_node_choice";
import type { Resource } from "../../hooks/use_resource";
import {
  formatBytes,
  formatCount,
  formatTime,
  joinFacts,
  NS_PER_S,
  plural,
} from "../../logic/format";
import {
  containerOf,
  formatBusy,
  pickedBy,
  searchProcesses,
  togglePick,
} from "../../logic/processes";
import { nodeHref } from "../../logic/route";
import type { AttachField } from "../../logic/targets";

function describeCpuTime(seconds: number | null): string {
  return seconds === null
    ? "It has just ended."
    : `${formatTime(seconds * NS_PER_S)} since its start.`;
}

interface Column extends GridColumn<Process> {
  label: string;
}

function textColumn(label: string, style: string, text: (row: Process) => string | null): Column {
  const cell = (row: Process): VNode => <span title={text(row) ?? undefined}>{text(row)}</span>;
  return { key: label, label, class: style, cell };
}

const COLUMNS: Column[] = [
  {
    key: "pick",
    label: "",
    class: "col-pick",
    cell: () => (
      <span class="tick">
        <Icon name="check" />
      </span>
    ),
  },
  { key: "pid", label: "PID", class: "col-pid numeric muted", cell: (row) => row.pid },
  {
    key: "process",
    label: "Process",
    class: "col-process",
    cell: (row) => (
      <span title={joinFacts(row.command, plural(row.threads, "thread"))}>
        <strong>{row.name}</strong> <code class="muted">{row.command}</code>
      </span>
    ),
  },
  textColumn("User", "col-user from-medium muted", (row) => row.user),
  textColumn("Container", "col-group", containerOf),
  textColumn("Unit", "col-group", (row) => row.unit),
  {
    key: "cpu",
    label: "CPU",
    class: "col-busy numeric",
    cell: (row) => (
      <span title={`100% is one CPU. ${describeCpuTime(row.cpu_s)}`}>
        {formatBusy(row.cpu_share)}
      </span>
    ),
  },
  {
    key: "memory",
    label: "Memory",
    class: "col-memory numeric from-medium muted",
    cell: (row) => formatBytes(row.memory_bytes),
  },
];

/** Leaves the room of columns that would be empty to the command. */
function columnsFor(processes: Process[]): Column[] {
  const hasContainers = processes.some(containerOf);
  const hasUnits = processes.some((process) => process.unit);
  return COLUMNS.filter(
    ({ key }) => (key !== "Container" || hasContainers) && (key !== "Unit" || hasUnits),
  );
}

function NoProcess({ by, search, node }: { by: AttachField; search: string; node: number }): VNode {
  if (search.trim()) {
    return (
      <Empty title="No process matches">
        Every word must be part of its id, name, command, user, container or unit.
      </Empty>
    );
  }
  const places: Partial<Record<AttachField, string>> = {
    container: " in a container",
    unit: " in a systemd unit",
  };
  return (
    <Empty title={`No process${places[by] ?? ""}`}>
      The list has only the processes that you may attach to.{" "}
      <a href={nodeHref(node)}>See what you can measure</a>
    </Empty>
  );
}

interface Props {
  list: Resource<ProcessList>;
  /** The list is of its shown node. */
  choice: NodeChoice;
  by: AttachField;
  /** The text of the field that the picks go to. */
  value: string;
  onChange: (value: string) => void;
}

/** The running processes, busiest first. It holds still until it is refreshed. */
export function ProcessPicker({ list, choice, by, value, onChange }: Props): VNode {
  const { data, error, reload } = list;
  const [search, setSearch] = useState("");
  const table = useRef<HTMLTableElement>(null);
  const all = useMemo(() => data?.processes ?? [], [data]);
  const rows = useMemo(() => searchProcesses(all, by, search), [all, by, search]);
  const columns = useMemo(() => columnsFor(all), [all]);
  const isPicked = pickedBy(by, value);
  const picked = all.filter(isPicked).length;
  const shown = rows.length < all.length ? `${formatCount(rows.length)} of ` : "";

  return (
    <div class="card data-table process-picker">
      <div class="toolbar">
        <SearchInput
          label="Search processes"
          text={search}
          onChange={setSearch}
          onLeave={() => table.current?.focus()}
        />
        <NodeSelect
          label="Processes on"
          nodes={choice.chosen}
          value={choice.shown?.id}
          onChoose={choice.show}
        />
        <span class="toolbar-end muted">
          {joinFacts(
            picked > 0 && `${formatCount(picked)} picked`,
            data && shown + plural(all.length, "process", "processes"),
          )}
          <Button look="icon" icon="again" label="Refresh the list" onClick={reload} />
        </span>
      </div>
      {error && <ProblemNotice tone="warning" problem={error.problem} />}
      {!choice.shown && <Empty title="Tick a node to see its processes" />}
      {choice.shown && !data && !error && <Loading />}
      {choice.shown && data && (
        <Grid
          label="Processes"
          table={table}
          rows={rows}
          columns={columns}
          headings={columns.map((column) => (
            <th key={column.key} class={column.class}>
              {column.label}
            </th>
          ))}
          identify={(row) => row.pid}
          order={`${by} ${search}`}
          isInitial={isPicked}
          isPicked={isPicked}
          onAct={(row) => onChange(togglePick(by, value, row))}
        >
          {rows.length === 0 && <NoProcess by={by} search={search} node={choice.shown.id} />}
        </Grid>
      )}
    </div>
  );
}
