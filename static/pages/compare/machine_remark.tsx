import type { VNode } from "preact";
import type { Comparison } from "../../api/comparison";
import { machinesText } from "../../logic/nodes";
import { href } from "../../logic/route";
import type { Pair } from "./view";

/** Says that two runs are of different machines, where they are. */
export function MachineRemark({
  pair,
  comparison,
}: {
  pair: Pair;
  comparison: Comparison;
}): VNode | null {
  const text = machinesText(pair.baseline.node, pair.candidate.node, comparison.differences);
  if (!text) return null;
  return (
    <p class="machine-remark">
      {text}{" "}
      {comparison.differences.some(({ kind }) => kind === "machine") && (
        <a href={href("compare/details", pair.route.params)}>See how</a>
      )}
    </p>
  );
}
