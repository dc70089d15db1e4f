import type { VNode } from "preact";

/** Stands in for the rows of a long table that are not drawn. */
export function SpacerRow({ height }: { height: number }): VNode {
  return <tr class="spacer" style={{ height: `${height}px` }} />;
}
