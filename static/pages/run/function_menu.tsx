// What can be done with a function, from any view of a run: by a menu, or by keys.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "../../components/icon";
import { type Point, type PopupItem, PopupMenu } from "../../components/popup_menu";
import { copyText } from "../../hooks/clipboard";
import { navigate } from "../../hooks/use_route";
import { useShortcut } from "../../hooks/use_shortcut";
import { amend } from "../../logic/route";
import { type FunctionFilter, filterFunction } from "../../logic/selection";
import { tabHref, type ViewProps } from "./view";

const PLACES = [
  { tab: "source", key: "s", label: "Show the source" },
  { tab: "flame", key: "g", label: "Show in the flame graph" },
  { tab: "tree", key: "t", label: "Show in the call tree" },
];

const FILTERS: { filter: FunctionFilter; key: string; label: string; hint: string }[] = [
  {
    filter: "focus",
    key: "f",
    label: "Focus on it",
    hint: "Keeps only this function and what it calls",
  },
  {
    filter: "hide",
    key: "h",
    label: "Hide it",
    hint: "Takes it out of every stack. Its own cost goes to its callers",
  },
  {
    filter: "drop",
    key: "d",
    label: "Drop its samples",
    hint: "Leaves out every sample that has it on the stack",
  },
];

/** The ways to show a function and to filter by it. Their keys act on the selected function. */
export function functionActions(view: ViewProps, functionId: number): PopupItem[] {
  const { route } = view;
  const places = PLACES.filter(({ tab }) => tab !== route.path[2]).map(({ tab, ...item }) => ({
    ...item,
    choose: () => navigate(tabHref(view, tab, functionId)),
  }));
  const filters = FILTERS.map(({ filter, ...item }, index) => ({
    ...item,
    startsGroup: index === 0,
    choose: () => navigate(amend(route, filterFunction(route.params, filter, functionId))),
  }));
  return [...places, ...filters];
}

export function copyAction(name: string): PopupItem {
  return { label: "Copy the name", key: "c", startsGroup: true, choose: () => copyText(name) };
}

function Shortcut({ press, act }: { press: string; act: () => void }): null {
  useShortcut(press, act);
  return null;
}

/** Makes the actions' keys work on a function wherever the focus is. It shows nothing. */
export function FunctionKeys({ view, functionId }: Omit<MenuProps, "name">): VNode {
  const actions = functionId === null ? [] : functionActions(view, functionId);
  return (
    <>{actions.map(({ key, choose }) => key && <Shortcut key={key} press={key} act={choose} />)}</>
  );
}

interface MenuProps {
  view: ViewProps;
  /** Null for `[hidden]`, which is no function. */
  functionId: number | null;
  name: string;
}

interface PopupProps extends MenuProps {
  at: Point;
  onClose: () => void;
}

/** The menu alone, as for a right click. */
export function FunctionPopup({ view, functionId, name, at, onClose }: PopupProps): VNode {
  const actions = functionId === null ? [] : functionActions(view, functionId);
  return (
    <PopupMenu subject={name} items={[...actions, copyAction(name)]} at={at} onClose={onClose} />
  );
}

/** A small button that opens the menu. `tabIndex` is -1 in a table that has a cursor of its own. */
export function FunctionMenu({ tabIndex, ...props }: MenuProps & { tabIndex?: number }): VNode {
  const [at, setAt] = useState<Point | null>(null);
  const open = (event: MouseEvent): void => {
    const { left, bottom } = (event.currentTarget as Element).getBoundingClientRect();
    event.stopPropagation();
    setAt({ clientX: left, clientY: bottom + 2 });
  };
  return (
    <>
      <button
        type="button"
        class="button is-icon function-menu"
        title="Function menu"
        aria-label="Function menu"
        aria-haspopup="menu"
        aria-expanded={at !== null}
        tabIndex={tabIndex}
        onClick={open}
        onDblClick={(event) => event.stopPropagation()}
      >
        <Icon name="more" />
      </button>
      {at && <FunctionPopup {...props} at={at} onClose={() => setAt(null)} />}
    </>
  );
}
