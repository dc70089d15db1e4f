import type { VNode } from "preact";
import { Empty } from "../../components/states";

export function NoSamples(): VNode {
  return (
    <Empty title="No samples were taken">
      The program used too little CPU time in the sampled range. Give it more work, or raise the
      frequency.
    </Empty>
  );
}
