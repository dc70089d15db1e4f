import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { moveCursor } from "../logic/rows";
import { LongName } from "./long_name";
import type { MenuItem } from "./menu";

const MARGIN = 8;

export interface PopupItem extends MenuItem {
  /** The key that does the same. */
  key?: string;
  hint?: string;
  startsGroup?: boolean;
}

/** A place in the window, as a pointer event gives it. */
export interface Point {
  clientX: number;
  clientY: number;
}

export function isMenuKey(event: KeyboardEvent): boolean {
  return ["m", "ContextMenu"].includes(event.key) || (event.key === "F10" && event.shiftKey);
}

interface Props {
  /** What the items act on. */
  subject: string;
  items: PopupItem[];
  at: Point;
  onClose: () => void;
}

/** A menu above everything else, so no table clips it. It is open for as long as it is rendered. */
export function PopupMenu({ subject, items, at, onClose }: Props): VNode {
  const list = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    const element = list.current;
    if (!element) return undefined;
    const opener = document.activeElement as HTMLElement | null;
    element.showPopover();
    const fit = (wanted: number, room: number): string =>
      `${Math.max(MARGIN, Math.min(wanted, room - MARGIN))}px`;
    element.style.left = fit(at.clientX, innerWidth - element.offsetWidth);
    element.style.top = fit(at.clientY, innerHeight - element.offsetHeight);
    element.querySelector("button")?.focus();

    const closeIfOutside = (event: Event): void => {
      if (!element.contains(event.target as Node)) onClose();
    };
    const controller = new AbortController();
    for (const type of ["pointerdown", "wheel"]) {
      document.addEventListener(type, closeIfOutside, { signal: controller.signal, passive: true });
    }
    addEventListener("hashchange", onClose, { signal: controller.signal });
    return () => {
      controller.abort();
      opener?.focus({ preventScroll: true });
    };
  }, [at.clientX, at.clientY]);

  const choose = (item: PopupItem): void => {
    onClose();
    item.choose();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    event.stopPropagation();
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Enter" || event.key === " ") return;
    event.preventDefault();

    const buttons = [...(list.current?.querySelectorAll("button") ?? [])];
    const cursor = buttons.indexOf(event.target as HTMLButtonElement);
    const next = moveCursor(event.key, cursor, buttons.length, buttons.length);
    const item = items.find(({ key }) => key === event.key);
    if (next !== null) buttons[next]?.focus();
    else if (item) choose(item);
    else if (event.key === "Escape" || event.key === "Tab") onClose();
  };
  // The row or the canvas that holds the menu must not take its clicks for its own.
  const keep = (event: Event): void => event.stopPropagation();

  return (
    <div
      ref={list}
      class="card menu-list popup-menu"
      popover="manual"
      role="menu"
      tabIndex={-1}
      onKeyDown={onKeyDown}
      onClick={keep}
      onDblClick={keep}
      onPointerDown={keep}
    >
      <p>
        <LongName name={subject} />
      </p>
      {items.map((item) => (
        <button
          key={item.label}
          type="button"
          role="menuitem"
          class={item.startsGroup ? "starts-group" : undefined}
          title={item.hint}
          aria-label={item.label}
          aria-keyshortcuts={item.key}
          onClick={() => choose(item)}
        >
          {item.label}
          {item.key && <kbd>{item.key}</kbd>}
        </button>
      ))}
    </div>
  );
}
