import type { VNode } from "preact";
import { splitName } from "../logic/names";

/** A name that is shortened in the middle to fit. Hovering and copying give the whole. */
export function LongName({ name, title }: { name: string; title?: string | null }): VNode {
  const [head, tail] = splitName(name.replace(/\r?\n/g, "↵"));
  return (
    <span class="long-name" title={title ?? name}>
      <span style={{ maxWidth: `calc(100% - ${tail.length}ch + 1px)` }}>{head}</span>
      {tail}
    </span>
  );
}
