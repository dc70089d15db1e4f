// Waits by reason, lock or system call. A row filters every view, and opens into its call sites.
import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { WaitFigures, WaitGroup } from "../../api/waits";
import { Grid, type Steering } from "../../components/grid";
import { Icon } from "../../components/icon";
import { LongName, nameWidth } from "../../components/long_name";
import type { Point } from "../../components/popup_menu";
import { ReasonName } from "../../components/reasons";
import { navigate } from "../../hooks/use_route";
import { formatCount, formatTime, plural } from "../../logic/format";
import { reasonOf } from "../../logic/reasons";
import { amend } from "../../logic/route";
import { hasLabel, toggleLabel, withLabel } from "../../logic/selection";
import { type GroupKey, isAllIdle, type WaitRow, waitRows } from "../../logic/wait_rows";
import { copyAction, FunctionPopup } from "../run/function_menu";
import type { ViewProps } from "../run/view";
import { SiteLink, siteHref } from "./site_link";
import { figureColumns, plainHeadings, type WaitColumn } from "./wait_columns";

const HEADINGS: Record<GroupKey, string> = {
  reason: "Reason",
  lock: "Lock",
  syscall: "System call",
};

interface NameProps {
  row: WaitRow;
  by: GroupKey;
  onToggle: () => void;
}

function GroupName({ row, by, onToggle }: NameProps): VNode {
  const { name, group, isOpen } = row;
  const toggle = (event: Event): void => {
    event.stopPropagation();
    onToggle();
  };
  return (
    <span class="hotspot-name">
      {isOpen === undefined ? (
        <span class="hotspot-twisty" />
      ) : (
        <button
          type="button"
          class="hotspot-twisty"
          tabIndex={-1}
          aria-label={isOpen ? "Hide the call sites" : "Show the call sites"}
          aria-expanded={isOpen}
          onClick={toggle}
        >
          <Icon name="down" />
        </button>
      )}
      {by === "reason" ? (
        <ReasonName name={name} />
      ) : (
        <span class="hotspot-group" style={nameWidth(name)}>
          <LongName name={name} />
        </span>
      )}
      <span class="hotspot-detail muted">
        {by === "reason" && <span class="from-wide">{reasonOf(name).help}</span>}
        {by === "syscall" && group.total > 0 && group.reason && <ReasonName name={group.reason} />}
      </span>
    </span>
  );
}

function SiteCell({ row, href }: { row: WaitRow; href: string | null }): VNode {
  const { site, group, kind } = row;
  const sites = plural(group.site_count, "call site");
  if (kind === "note" || row.isOpen) return <span class="muted">{row.note ?? sites}</span>;
  if (!site || !href) {
    const idle = `${formatTime(group.idle_ns)} of idle waits, left out`;
    return <span class="muted">{isAllIdle(group) && idle}</span>;
  }
  return (
    <span class="site-cell">
      <SiteLink site={site} href={href} tabIndex={-1} />
      {row.isOpen === false && (
        <span class="tag" title={`The heaviest of ${sites}`}>
          +{formatCount(group.site_count - 1)}
        </span>
      )}
    </span>
  );
}

function figuresOf({ kind, group, site }: WaitRow): WaitFigures | undefined {
  if (kind !== "group") return site;
  return isAllIdle(group) ? undefined : group;
}

interface Props {
  view: ViewProps;
  label: string;
  by: GroupKey;
  groups: WaitGroup[];
  /** What the shares are of. */
  whole: number;
}

export function GroupTable({ view, label, by, groups, whole }: Props): VNode {
  const { route } = view;
  const { labels } = route.params;
  const table = useRef<HTMLTableElement>(null);
  const [toggled, setToggled] = useState<ReadonlyMap<string, boolean>>(new Map());
  const [chosen, setChosen] = useState("");
  const [menu, setMenu] = useState<{ row: WaitRow; at: Point } | null>(null);
  const labelOf = (value: string): { key: string; value: string } => ({ key: by, value });
  const isFilter = (name: string): boolean => hasLabel(labels, labelOf(name));
  const rows = waitRows(
    groups,
    by,
    (name, index) => toggled.get(name) ?? (isFilter(name) || (by === "lock" && index === 0)),
  );

  const setOpen = (row: WaitRow, isOpen: boolean): void => {
    setToggled(new Map(toggled).set(row.name, isOpen));
    setChosen(row.name);
  };
  const sourceHref = ({ site, name }: WaitRow): string | null =>
    site ? siteHref(view, site, withLabel(labels, labelOf(name))) : null;
  const openSource = (row: WaitRow): void => {
    const href = sourceHref(row);
    if (href) navigate(href);
  };
  const filter = ({ name, group }: WaitRow): void => {
    // What is all idle would otherwise filter every view down to nothing.
    const idle = isAllIdle(group) ? "true" : route.params.idle;
    navigate(amend(route, { labels: toggleLabel(labels, labelOf(name)), idle }));
  };
  const steering: Steering<WaitRow> = {
    cursor: Math.max(
      0,
      rows.findIndex(({ key }) => key === chosen),
    ),
    choose: ({ key }) => setChosen(key),
    openMenu: (row, at) => row.site && setMenu({ row, at }),
    keyAction: (key, row) => {
      if (key === "ArrowRight" || key === "ArrowLeft")
        return () => setOpen(row, key === "ArrowRight");
      if (key === "c")
        return copyAction(row.kind === "site" && row.site ? row.site.function : row.name).choose;
      return key === "s" ? () => openSource(row) : null;
    },
  };

  const columns: WaitColumn<WaitRow>[] = [
    {
      key: "name",
      label: HEADINGS[by],
      class: "col-wait-name",
      cell: (row) =>
        row.kind === "group" && (
          <GroupName row={row} by={by} onToggle={() => setOpen(row, !row.isOpen)} />
        ),
    },
    {
      key: "site",
      label: "Call site",
      hint: "The line of the program's own code that waited",
      class: "col-wait-site",
      cell: (row) => <SiteCell row={row} href={sourceHref(row)} />,
    },
    ...figureColumns<WaitRow>(whole, figuresOf),
    {
      key: "threads",
      label: "Threads",
      hint: "How many waited",
      class: "col-wait-figure numeric from-wide",
      cell: ({ kind, group }) =>
        kind === "group" && !isAllIdle(group) && formatCount(group.threads),
    },
  ];
  return (
    <>
      <Grid
        label={label}
        table={table}
        rows={rows}
        columns={columns}
        headings={plainHeadings(columns)}
        identify={({ key }) => key}
        order=""
        steering={steering}
        isPicked={({ kind, name }) => kind === "group" && isFilter(name)}
        onAct={(row) => (row.kind === "group" ? filter(row) : openSource(row))}
      />
      {menu?.row.site && (
        <FunctionPopup
          view={view}
          functionId={menu.row.site.function_id}
          name={menu.row.site.function}
          at={menu.at}
          onClose={() => setMenu(null)}
        />
      )}
    </>
  );
}
