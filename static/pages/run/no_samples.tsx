import type { VNode } from "preact";
import type { Run } from "../../api/types";
import { Button } from "../../components/button";
import { Empty } from "../../components/states";
import { useRoute } from "../../hooks/use_route";
import { amend } from "../../logic/route";
import { isActive } from "../../logic/run_status";
import { isNarrowed, NO_FILTERS } from "../../logic/selection";

export function NoSamples({ run }: { run: Run }): VNode {
  const route = useRoute();
  const isSummary = (route.path[2] ?? "summary") === "summary";
  if (isNarrowed(route.params) && !isSummary)
    return (
      <Empty
        title="No samples pass the filters"
        actions={<Button label="Show the whole run" href={amend(route, NO_FILTERS)} />}
      >
        Remove one in the bar above, or go Back to undo the last.
      </Empty>
    );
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
