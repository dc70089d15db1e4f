// The rows of a call tree: drawn only where visible, and driven by the keyboard.
import type { RefObject, VNode } from "preact";
import { useId, useLayoutEffect, useState } from "preact/hooks";
import { CursorTable } from "../../components/cursor_table";
import { isMenuKey, type Point, PopupMenu } from "../../components/popup_menu";
import { useIdleFocus } from "../../hooks/use_idle_focus";
import { navigate } from "../../hooks/use_route";
import { takeKey } from "../../hooks/use_shortcut";
import { useVisibleRows } from "../../hooks/use_visible_rows";
import { parseId } from "../../logic/route";
import { moveCursor } from "../../logic/rows";
import { branchOf, hotPathEnd, type TreeRow } from "../../logic/tree_rows";
import { functionId, isInverted, menuItems, type Subject } from "./subject";
import type { TreeColumn } from "./tree_columns";
import { NameCell } from "./tree_name_cell";
import { useIndents } from "./use_indents";
import type { TreeState } from "./use_tree_state";

/** Also in trees.css. */
const ROW_HEIGHT = 24;

interface Props {
  subject: Subject;
  state: TreeState;
  columns: TreeColumn[];
  table: RefObject<HTMLTableElement>;
}

function toggle(state: TreeState, { node, isOmitted }: TreeRow): void {
  const opens = isOmitted || !state.isOpen(node);
  if (opens) state.fetchChildren(node);
  state.setOpen([node], opens);
}

export function TreeGrid(props: Props): VNode {
  const { subject, state, columns, table } = props;
  const { rows, cursor, matches } = state;
  const id = useId();
  const { scroller, reveal, start, end } = useVisibleRows(rows.length, ROW_HEIGHT);
  const [indents, rowsInSight] = useIndents(scroller, rows, ROW_HEIGHT);
  const [menuAt, setMenuAt] = useState<Point | null>(null);
  const selected = parseId(subject.route.params.function);
  const current = rows[cursor];
  const callee = current?.isOmitted ? null : current?.node.callee;

  useLayoutEffect(() => reveal(cursor, "middle"), [state.jumps]);
  useIdleFocus(() => table.current?.focus({ preventScroll: true }));

  const moveTo = (index: number): void => {
    const row = rows[index];
    if (!row) return;
    state.moveTo(row);
    reveal(index, "nearest");
  };
  const act = (row: TreeRow): void => {
    const source = functionId(row.node.callee);
    if (row.isOmitted || source === null) {
      toggle(state, row);
      return;
    }
    state.remember();
    navigate(subject.sourceHref(source));
  };
  const items = (callee ? menuItems(subject, callee) : []).map((item) => ({
    ...item,
    choose: () => {
      state.remember();
      item.choose();
    },
  }));
  const openMenu = (): void => {
    const name = table.current?.querySelector(".has-cursor .tree-function");
    const { left, bottom } = name?.getBoundingClientRect() ?? new DOMRect();
    setMenuAt({ clientX: left, clientY: bottom });
  };
  const seek = (row: TreeRow, step: number): void => {
    const found = matches?.outermost ?? [];
    const index = found.indexOf(row.node);
    const node = found.at(index < 0 ? 0 : (index + step) % found.length);
    if (node) state.jumpTo(node);
  };

  const actionFor = (event: KeyboardEvent, row: TreeRow): (() => void) | undefined => {
    const next = moveCursor(event.key, cursor, rows.length, Math.max(1, rowsInSight - 3));
    if (next !== null) return () => moveTo(next);
    if (callee && isMenuKey(event)) return openMenu;

    const { node, isOmitted } = row;
    const isOpen = !isOmitted && state.isOpen(node) && node.childCount > 0;
    const parent = isOmitted ? node : node.parent;
    const actions: Record<string, () => void> = {
      ArrowRight: () => (isOpen ? moveTo(cursor + 1) : toggle(state, row)),
      ArrowLeft: () =>
        isOpen ? toggle(state, row) : moveTo(rows.findIndex((other) => other.node === parent)),
      Enter: () => act(row),
      " ": () => toggle(state, row),
      "*": () => state.setOpen(branchOf(node), true),
      ">": () => state.jumpTo(hotPathEnd(node) ?? node),
      n: () => seek(row, 1),
      p: () => seek(row, -1),
    };
    return actions[event.key] ?? items.find(({ key }) => key === event.key)?.choose;
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (takeKey(event, current && actionFor(event, current))) {
      table.current?.focus({ preventScroll: true });
    }
  };
  const onContextMenu = (event: MouseEvent, row: TreeRow): void => {
    if (row.isOmitted) return;
    event.preventDefault();
    state.moveTo(row);
    setMenuAt({ clientX: event.clientX, clientY: event.clientY });
  };
  const classOf = (row: TreeRow): string =>
    [
      row === current && "has-cursor",
      !row.isOmitted && row.node.callee?.matches && "is-match",
      !row.isOmitted && row.node.callee?.id === selected && "is-selected",
    ]
      .filter(Boolean)
      .join(" ");
  const headings = (
    <>
      <th>{isInverted(subject) ? "Function, then its callers" : "Function"}</th>
      {columns.map((column) => (
        <th key={column.label} class={column.class} title={column.hint}>
          {column.label}
        </th>
      ))}
    </>
  );

  return (
    <div ref={scroller} class="scroller">
      <CursorTable
        id={id}
        tableRef={table}
        role="treegrid"
        label="Call tree"
        headings={headings}
        rows={rows}
        rowHeight={ROW_HEIGHT}
        start={start}
        end={end}
        cursor={cursor}
        onKeyDown={onKeyDown}
      >
        {(row, _index, place) => (
          <tr
            key={row.id}
            {...place}
            class={classOf(row)}
            aria-level={row.depth}
            aria-expanded={
              !row.isOmitted && row.node.childCount ? state.isOpen(row.node) : undefined
            }
            aria-selected={row === current}
            onClick={() => state.moveTo(row)}
            onDblClick={() => act(row)}
            onContextMenu={(event) => onContextMenu(event, row)}
          >
            <NameCell
              row={row}
              indents={indents}
              isOpen={state.isOpen(row.node)}
              isInverted={isInverted(subject)}
              onToggle={() => toggle(state, row)}
            />
            {columns.map((column) => (
              <td key={column.label} class={column.class}>
                {column.cell(row)}
              </td>
            ))}
          </tr>
        )}
      </CursorTable>
      {menuAt && callee && (
        <PopupMenu
          subject={callee.function}
          items={items}
          at={menuAt}
          onClose={() => setMenuAt(null)}
        />
      )}
    </div>
  );
}
