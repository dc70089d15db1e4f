import type { VNode } from "preact";

/** The heading of a table's column of buttons, which only screen readers need. */
export function ActionsHeading(): VNode {
  return (
    <th class="col-actions">
      <span class="for-readers">Actions</span>
    </th>
  );
}
