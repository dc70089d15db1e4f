// Reasons for waiting and states of threads, drawn alike in every view.
import type { VNode } from "preact";
import { formatShare, formatTime } from "../logic/format";
import { reasonColour, reasonOf } from "../logic/reasons";
import type { Part } from "../logic/wait_rows";

export function ReasonSwatch({ name }: { name: string }): VNode {
  return <i class="reason-swatch" style={{ background: reasonColour(name) }} />;
}

export function ReasonName({ name }: { name: string }): VNode {
  const { label, help } = reasonOf(name);
  return (
    <span class="reason-name" title={help}>
      <ReasonSwatch name={name} />
      {label}
    </span>
  );
}

/** Parts side by side, each as wide as its share of their sum. */
export function PartsBar({ parts }: { parts: Part[] }): VNode {
  const whole = parts.reduce((sum, [, ns]) => sum + ns, 0);
  const describe = ([name, ns]: Part): string =>
    `${reasonOf(name).label}: ${formatTime(ns)}, ${formatShare(ns / whole)}`;
  return (
    <span class="parts-bar" role="img" aria-label={parts.map(describe).join("; ")}>
      {parts.map((part) => (
        <span
          key={part[0]}
          title={describe(part)}
          style={{ flexGrow: (100 * part[1]) / whole, background: reasonColour(part[0]) }}
        />
      ))}
    </span>
  );
}
