import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { moveCursor } from "../logic/rows";
import { Icon } from "./icon";

export interface MenuItem {
  label: string;
  /** A second line. */
  help?: string | null;
  choose: () => void;
}

interface Props {
  label: ComponentChildren;
  look: "primary" | "quiet";
  heading?: string;
  items: MenuItem[];
}

export function Menu({ label, look, heading, items }: Props): VNode {
  const [isOpen, setOpen] = useState(false);
  const opener = useRef<HTMLButtonElement>(null);
  const list = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    if (!isOpen) return undefined;
    const closeIfOutside = (event: Event): void => {
      if (!opener.current?.parentElement?.contains(event.target as Node)) setOpen(false);
    };
    const controller = new AbortController();
    document.addEventListener("pointerdown", closeIfOutside, { signal: controller.signal });
    document.addEventListener("focusin", closeIfOutside, { signal: controller.signal });
    list.current?.querySelector("button")?.focus();
    return () => controller.abort();
  }, [isOpen]);

  const close = (): void => {
    setOpen(false);
    opener.current?.focus();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Escape") close();
    const buttons = [...(list.current?.querySelectorAll("button") ?? [])];
    const cursor = buttons.indexOf(event.target as HTMLButtonElement);
    const next = moveCursor(event.key, cursor, buttons.length, buttons.length);
    if (next === null) return;
    event.preventDefault();
    buttons[next]?.focus();
  };
  const choose = (item: MenuItem): void => {
    close();
    item.choose();
  };

  return (
    <div class="menu">
      <button
        ref={opener}
        type="button"
        class={`button is-${look}`}
        aria-haspopup="menu"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        {label}
        <Icon name="down" />
      </button>
      {isOpen && (
        <div ref={list} class="card menu-list" role="menu" onKeyDown={onKeyDown}>
          {heading && <p>{heading}</p>}
          {items.map((item) => (
            <button key={item.label} type="button" role="menuitem" onClick={() => choose(item)}>
              {item.label}
              {item.help && <small>{item.help}</small>}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
