import type { VNode } from "preact";
import type { Metric, Run } from "../api/types";
import { runStatus, type Status } from "../logic/run_status";

export function Tag({ text, title }: { text: string; title?: string }): VNode {
  return (
    <span class="tag" title={title}>
      {text}
    </span>
  );
}

export function InlinedTag(): VNode {
  return <Tag text="inlined" title="The compiler copied this function into its callers" />;
}

/** Marks a metric whose values were not measured directly. */
export function SourceTag({ metric }: { metric: Metric }): VNode | null {
  return metric.source === "measured" ? null : <Tag text={metric.source} />;
}

/** The same for several figures that are shown together. */
export function SourceTags({ of }: { of: { source: string }[] }): VNode {
  const caveats = ["simulated", "estimated"].filter((kind) =>
    of.some(({ source }) => source === kind),
  );
  return (
    <>
      {caveats.map((text) => (
        <Tag key={text} text={text} />
      ))}
    </>
  );
}

export function Badge({ label, tone }: Status): VNode {
  return <span class={`badge tone-${tone}`}>{label}</span>;
}

export function RunBadge({ run }: { run: Run }): VNode {
  return <Badge {...runStatus(run)} />;
}

/** A share as the length of a bar. The number itself stands beside it. */
export function Bar({ share, look = "heat" }: { share: number; look?: string }): VNode {
  const length = Math.max(0, Math.min(1, share || 0));
  return (
    <span class={`bar is-${look}`}>
      {length > 0 && <span style={{ width: `${length * 100}%` }} />}
    </span>
  );
}
