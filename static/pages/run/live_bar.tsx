import type { VNode } from "preact";
import { RunProgress } from "../../components/run_progress";
import { stopText, targetOf } from "../../logic/targets";
import type { ViewProps } from "./view";

/** Stands above every result of a run that is still going on. */
export function LiveBar({ run, task }: ViewProps): VNode {
  return (
    <section class="card live-bar" aria-label="Live results">
      <p>
        <strong>Partial results,</strong> refreshed every second.{" "}
        <span class="muted">{run.can_manage && stopText(targetOf(task.spec).kind)}</span>
      </p>
      <RunProgress run={run} />
    </section>
  );
}
