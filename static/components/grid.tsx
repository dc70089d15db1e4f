// A table of any length: drawn only where visible, and driven by the keyboard.
import type { ComponentChildren, RefObject, VNode } from "preact";
import { useId, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { takeKey } from "../hooks/use_shortcut";
import { useVisibleRows } from "../hooks/use_visible_rows";
import { moveCursor } from "../logic/rows";
import { CursorTable } from "./cursor_table";
import { isMenuKey, type Point } from "./popup_menu";

const ROW_HEIGHT = 26;

export interface GridColumn<Row> {
  key: string;
  /** Sets the width, and whether a narrow window leaves it out. */
  class: string;
  cell: (row: Row) => ComponentChildren;
}

/** For a table whose owner keeps the cursor. */
export interface Steering<Row> {
  cursor: number;
  choose: (row: Row, isByKey?: boolean) => void;
  /** What a key does to the cursor's row, beyond moving and acting. */
  keyAction: (key: string, row: Row) => (() => void) | null | undefined;
  openMenu: (row: Row, at: Point) => void;
}

interface Props<Row> {
  label: string;
  table: RefObject<HTMLTableElement>;
  rows: Row[];
  columns: GridColumn<Row>[];
  headings: ComponentChildren;
  /** What the cursor follows when fresh rows come. */
  identify: (row: Row) => unknown;
  /** Names the search and the order. The table starts from the top when this changes. */
  order: string;
  /** Finds the row to open on. */
  isInitial?: (row: Row) => boolean;
  /** For a table to pick from: one click or Space then acts, and not a double click. */
  isPicked?: (row: Row) => boolean;
  steering?: Steering<Row>;
  onAct: (row: Row) => void;
  /** Shown below the rows. */
  children?: ComponentChildren;
}

export function Grid<Row>(props: Props<Row>): VNode {
  const { label, table, rows, columns, identify, isInitial, isPicked, steering, onAct } = props;
  const isFirstOrder = useRef(true);
  const lastCursor = useRef(0);
  const [chosen, setChosen] = useState<Row>();
  const id = useId();
  const { scroller, reveal, start, end } = useVisibleRows(rows.length, ROW_HEIGHT);
  const ownCursor = useMemo(
    () => Math.max(0, chosen ? rows.map(identify).indexOf(identify(chosen)) : 0),
    [rows, chosen],
  );

  const cursor = steering?.cursor ?? ownCursor;
  const choose = (row: Row, isByKey?: boolean): void =>
    steering ? steering.choose(row, isByKey) : setChosen(row);

  useLayoutEffect(() => {
    const index = isFirstOrder.current && isInitial ? Math.max(0, rows.findIndex(isInitial)) : 0;
    isFirstOrder.current = false;
    setChosen(rows[index]);
    reveal(steering?.cursor ?? index, "middle");
  }, [props.order]);

  // Fresh rows may move the cursor's row, which is no reason to scroll. Another row is.
  const steeredTo = steering && cursor > 0 && rows[cursor] ? identify(rows[cursor]) : null;
  useLayoutEffect(() => {
    const isFar = Math.abs(cursor - lastCursor.current) > 1;
    if (steering) reveal(cursor, isFar ? "middle" : "nearest");
    lastCursor.current = cursor;
  }, [steeredTo]);

  const steer = (event: KeyboardEvent, row: Row): boolean => {
    const openMenu = (): void => {
      const { left = 0, bottom = 0 } =
        document.getElementById(`${id}-${cursor}`)?.getBoundingClientRect() ?? {};
      steering?.openMenu(row, { clientX: left + 2 * ROW_HEIGHT, clientY: bottom });
    };
    if (!steering) return false;
    return takeKey(event, isMenuKey(event) ? openMenu : steering.keyAction(event.key, row));
  };

  const onKeyDown = (event: KeyboardEvent): void => {
    const row = rows[cursor];
    if (row && steer(event, row)) return;
    const acts = event.key === "Enter" || (isPicked && event.key === " ");
    if (acts && event.target === table.current && row) {
      event.preventDefault();
      onAct(row);
    }
    const page = Math.floor((scroller.current?.clientHeight ?? 0) / ROW_HEIGHT) - 2;
    const next = moveCursor(event.key, cursor, rows.length, Math.max(1, page));
    if (next === null || !rows[next]) return;
    event.preventDefault();
    table.current?.focus({ preventScroll: true });
    choose(rows[next], true);
    lastCursor.current = next;
    reveal(next, "nearest");
  };
  const pointAt = (row: Row): void => {
    choose(row);
    lastCursor.current = rows.indexOf(row);
    // A button in the row must not keep the keys from the table.
    if (steering) table.current?.focus({ preventScroll: true });
  };
  const onClick = (row: Row): void => {
    pointAt(row);
    if (isPicked) onAct(row);
  };
  const onContextMenu = (event: MouseEvent, row: Row): void => {
    event.preventDefault();
    pointAt(row);
    steering?.openMenu(row, event);
  };

  return (
    <div ref={scroller} class="scroller">
      <CursorTable
        id={id}
        tableRef={table}
        role="grid"
        label={label}
        isMultiselectable={Boolean(isPicked)}
        headings={props.headings}
        rows={rows}
        rowHeight={ROW_HEIGHT}
        start={start}
        end={end}
        cursor={cursor}
        onKeyDown={onKeyDown}
      >
        {(row, index, place) => (
          <tr
            key={identify(row)}
            {...place}
            class={index === cursor ? "has-cursor" : undefined}
            aria-selected={isPicked ? isPicked(row) : index === cursor}
            onClick={() => onClick(row)}
            onContextMenu={steering && ((event) => onContextMenu(event, row))}
            onDblClick={isPicked ? undefined : () => onAct(row)}
          >
            {columns.map((column) => (
              <td key={column.key} class={column.class}>
                {column.cell(row)}
              </td>
            ))}
          </tr>
        )}
      </CursorTable>
      {props.children}
    </div>
  );
}
