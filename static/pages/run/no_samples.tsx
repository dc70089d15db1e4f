import type { VNode } from "preact";
import type { Run } from "../../api/types";
import { Empty } from "../../components/states";
import { isActive } from "../../logic/run_status";

export function NoSamples({ run }: { run: Run }): VNode {
  if (isActive(run))
    return (
      <Empty title="No samples yet">
        Only time on a CPU is sampled, so an idle target gives none.
      </Empty>
    );
  return (
    <Empty title="No samples were taken">
      The target used too little CPU time in the sampled range. Give it more work, or raise the
      frequency.
    </Empty>
  );
}
