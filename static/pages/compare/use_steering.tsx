import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { ComparedRow } from "../../api/comparison";
import type { Steering } from "../../components/grid";
import { type Point, PopupMenu } from "../../components/popup_menu";
import { useRowChoice } from "../functions/use_row_choice";
import { compareSubject, menuItems } from "../trees/subject";
import type { CompareViewProps } from "./view";

function choosable({ id }: ComparedRow): { key: string; kind: string; functionId: number } {
  return { key: String(id), kind: "function", functionId: id };
}

/** The table's cursor, which selects a function for the other tabs, and that function's menu. */
export function useSteering(
  view: CompareViewProps,
  rows: ComparedRow[] | null,
  state: { order: string; isStale: boolean },
): Steering<ComparedRow> & { menu: VNode | null } {
  const [opened, setOpened] = useState<{ row: ComparedRow; at: Point }>();
  const choices = useMemo(() => rows?.map(choosable) ?? [], [rows]);
  const { cursor, choose } = useRowChoice(view.route, choices, state);
  const subject = compareSubject(view);
  return {
    cursor,
    choose: (row, isByKey) => choose(choosable(row), isByKey),
    keyAction: (key, row) => menuItems(subject, row).find((item) => item.key === key)?.choose,
    openMenu: (row, at) => setOpened({ row, at }),
    menu: opened ? (
      <PopupMenu
        subject={opened.row.function}
        items={menuItems(subject, opened.row)}
        at={opened.at}
        onClose={() => setOpened(undefined)}
      />
    ) : null,
  };
}
