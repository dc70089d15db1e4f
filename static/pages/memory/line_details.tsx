// One shared cache line: its picture, the code behind each offset, and that code's call stack.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { SharedLine } from "../../api/memory";
import { formatCount, formatTime, joinFacts } from "../../logic/format";
import {
  accessLabel,
  offsetLabel,
  SHARING_LOOKS,
  type SiteRow,
  siteRows,
} from "../../logic/memory";
import type { ViewProps } from "../run/view";
import type { WaitColumn } from "../waits/wait_columns";
import { CodeLink, codeColumns } from "./code_link";
import { LinePicture } from "./line_picture";
import { MemorySection, MemoryTable } from "./memory_table";

const OFFSET_COLUMNS: WaitColumn<SiteRow>[] = [
  {
    key: "offset",
    label: "Offset",
    class: "col-memory-small numeric",
    cell: ({ field, isFirst }) => isFirst && field.offset,
  },
  {
    key: "data",
    label: "Data",
    class: "col-memory-name",
    cell: ({ field, isFirst }) =>
      isFirst && <code title={offsetLabel(field)}>{field.name ?? offsetLabel(field)}</code>,
  },
  {
    key: "access",
    label: "Access",
    class: "col-memory-kind from-medium",
    cell: ({ site }) => accessLabel(site),
  },
];

const TIME_COLUMN: WaitColumn<SiteRow> = {
  key: "time",
  label: "Time",
  hint: "The CPU time sampled at this instruction, on these bytes",
  class: "col-memory-figure numeric",
  cell: ({ site }) => formatTime(site.time_ns || null),
};

const HITM_COLUMN: WaitColumn<SiteRow> = {
  key: "hitm",
  label: "HITM",
  hint: "Sampled loads that took the line from another core",
  class: "col-memory-small numeric",
  cell: ({ site }) => formatCount(site.hitm),
};

function CallStack({ view, row }: { view: ViewProps; row: SiteRow }): VNode {
  return (
    <section class="access-stack" aria-label="Call stack">
      <h3>
        Call stack <span class="muted">{offsetLabel(row.field)}</span>
      </h3>
      <ol>
        {row.site.stack.map((place, index) => (
          <li key={index}>
            <CodeLink view={view} place={place} />
          </li>
        ))}
      </ol>
    </section>
  );
}

interface Props {
  view: ViewProps;
  line: SharedLine;
  lineBytes: number;
}

export function LineDetails({ view, line, lineBytes }: Props): VNode {
  const [key, setKey] = useState<string>();
  const rows = siteRows(line);
  const chosen = rows.find((row) => row.key === key) ?? rows[0];
  const look = SHARING_LOOKS[line.kind];
  const columns = [
    ...OFFSET_COLUMNS,
    ...codeColumns<SiteRow>(view, ({ site }) => site),
    ...(line.time_ns === null ? [] : [TIME_COLUMN]),
    ...(line.hitm > 0 ? [HITM_COLUMN] : []),
  ];
  const aside = joinFacts(
    line.data,
    `process ${line.pid}`,
    view.run.repeat > 1 && `execution ${line.execution}`,
    line.hitm_cycles !== null && `${formatCount(Math.round(line.hitm_cycles))} cycles a HITM`,
  );
  return (
    <MemorySection title={`Cache line ${line.address}`} aside={aside}>
      <p class={`line-verdict tone-${look.tone}`}>
        <strong>{look.label}.</strong> {look.help}
      </p>
      <LinePicture
        line={line}
        lineBytes={lineBytes}
        chosen={chosen?.field}
        onChoose={(field) => setKey(rows.find((row) => row.field === field)?.key)}
      />
      <div class="line-sites">
        <MemoryTable
          label="Accesses by offset"
          rows={rows}
          columns={columns}
          identify={(row) => row.key}
          picked={chosen}
          onAct={(row) => setKey(row.key)}
        />
        {chosen && <CallStack view={view} row={chosen} />}
      </div>
    </MemorySection>
  );
}
