import type { ComponentChildren, VNode } from "preact";

interface Props {
  title: string;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

/** A titled card whose table reaches its edges. */
export function ListCard({ title, actions, children }: Props): VNode {
  return (
    <section class="card list-card" aria-label={title}>
      <header class="toolbar">
        <h2>{title}</h2>
        <div class="toolbar-end">{actions}</div>
      </header>
      {children}
    </section>
  );
}
