import type { VNode } from "preact";
import type { Spec } from "../../api/types";
import { Button } from "../../components/button";
import { Empty } from "../../components/states";
import { WAIT_TIME, weighsWaits } from "../../logic/metrics";
import { amend } from "../../logic/route";
import { isActive } from "../../logic/run_status";
import { isNarrowed, NO_FILTERS } from "../../logic/selection";
import { useAnalysis } from "./use_analysis";
import type { ViewProps } from "./view";

function namesEvents({ event, metrics }: Spec): boolean {
  return [event, metrics].flat().some((name) => name && name !== "cpu-clock");
}

export function NoSamples({ run, task, route }: ViewProps): VNode {
  const analysis = useAnalysis({ run, task });
  const metric = route.params.metric ?? (analysis === "wait" ? WAIT_TIME : undefined);
  const isSummary = (route.path[2] ?? "summary") === "summary";
  if (isNarrowed(route.params) && !isSummary)
    return (
      <Empty
        title={weighsWaits(metric) ? "Nothing passes the filters" : "No samples pass the filters"}
        actions={<Button label="Show the whole run" href={amend(route, NO_FILTERS)} />}
      >
        Remove one in the bar above, or go Back to undo the last.
      </Empty>
    );
  if (weighsWaits(metric))
    return isActive(run) ? (
      <Empty title="No waits yet">They appear here as threads leave the CPU.</Empty>
    ) : (
      <Empty title="No waits were recorded">
        The target's threads never left the CPU, or it ended at once. CPU time shows where they ran.
      </Empty>
    );
  if (metric ? metric !== "cpu-time" : namesEvents(task.spec))
    return (
      <Empty title={isActive(run) ? "No samples yet" : "No samples of this event"}>
        It did not happen in the sampled range. Choose another metric, or give the target more work.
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
