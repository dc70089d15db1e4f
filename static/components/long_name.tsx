import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { listedName, splitName } from "../logic/names";

/** The style of a box that is as wide as a name, so that tags can follow it. */
export function nameWidth(name: string): { width: string } {
  return { width: `calc(${listedName(name).length}ch + 1px)` };
}

/** A name that is shortened to fit. Hovering and copying give the whole. */
export function LongName({ name, title }: { name: string; title?: string | null }): VNode {
  const [head, own, rest] = useMemo(() => splitName(listedName(name)), [name]);
  const copyWhole = (event: ClipboardEvent): void => {
    const shown = head + own + rest;
    const selected = String(getSelection());
    if (shown === name || !selected.includes(shown)) return;
    event.clipboardData?.setData("text/plain", selected.split(shown).join(name));
    event.preventDefault();
  };
  const reserved = own.length + Math.min(rest.length, "<…>".length);
  // Rounding must not cut the end of a name that just fits.
  const style = own && !rest ? { textOverflow: "clip" } : undefined;
  return (
    <span class="long-name" style={style} title={title ?? name} onCopy={copyWhole}>
      {own && <span style={{ maxWidth: `max(2ch, 100% - ${reserved}ch + 1px)` }}>{head}</span>}
      {own ? own + rest : head}
    </span>
  );
}
