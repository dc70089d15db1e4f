import type { VNode } from "preact";
import type { NodeName } from "../api/nodes";
import { Select } from "./select";

interface Props {
  label: string;
  nodes: NodeName[];
  value: number | undefined;
  onChoose: (id: number) => void;
}

/** One of several nodes. With fewer than two there is nothing to show. */
export function NodeSelect({ label, nodes, value, onChoose }: Props): VNode | null {
  if (nodes.length < 2) return null;
  return (
    <div class="node-select">
      <span class="muted">{label}</span>
      <Select
        aria-label={label}
        value={String(value)}
        choices={nodes.map(({ id, name }) => ({ value: String(id), label: name }))}
        onChoose={(id) => onChoose(Number(id))}
      />
    </div>
  );
}
