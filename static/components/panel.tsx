import type { ComponentChildren, VNode } from "preact";
import type { Fact } from "../logic/summary_facts";

interface PanelProps {
  title: string;
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Panel({ title, aside, children }: PanelProps): VNode {
  return (
    <section class="card panel" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside && <div class="panel-aside">{aside}</div>}
      </header>
      {children}
    </section>
  );
}

/** The facts that are known, as labels and values. */
export function Facts({ facts }: { facts: Fact[] }): VNode {
  return (
    <dl class="facts">
      {facts
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

interface StatProps {
  label: ComponentChildren;
  value: string;
  children?: ComponentChildren;
}

/** One headline figure with a remark below it, for a `<dl class="stats">`. */
export function Stat({ label, value, children }: StatProps): VNode {
  return (
    <div>
      <dt>{label}</dt>
      <dd class="stat-value">{value}</dd>
      <dd class="stat-remark">{children}</dd>
    </div>
  );
}
