import type { VNode } from "preact";
import type { Run, RunOutline } from "../api/types";
import { runStatus } from "../logic/run_status";
import { Icon, type IconName } from "./icon";

const MARKS: Record<string, IconName> = {
  active: "play",
  good: "check",
  warning: "warning",
  danger: "danger",
};

interface Props {
  run: RunOutline;
  href: string;
  isCurrent?: boolean;
}

/** A link to a run by its node's name, marked with its state. */
export function NodeRunLink({ run, href, isCurrent }: Props): VNode {
  const { label, tone } = runStatus(run);
  const text = `${run.node?.name}: ${label}`;
  return (
    <a
      class={`node-run tone-${tone}`}
      href={href}
      title={text}
      aria-label={text}
      aria-current={isCurrent ? "page" : undefined}
    >
      <Icon name={MARKS[tone] ?? (run.state === "queued" ? "more" : "stop")} />
      <span>{run.node?.name}</span>
    </a>
  );
}

/** The name of a run's node, among other facts. An upload has none. */
export function NodeTag({ run }: { run: Run }): VNode | null {
  if (!run.node) return null;
  return (
    <span class="tag node-tag" title={`On ${run.node.name}`}>
      {run.node.name}
    </span>
  );
}
