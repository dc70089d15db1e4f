import type { VNode } from "preact";
import { ProblemNotice } from "../../components/notice";
import { RunProgress } from "../../components/run_progress";
import { Empty } from "../../components/states";
import { href } from "../../logic/route";
import { isActive } from "../../logic/run_status";
import { stopText, targetOf } from "../../logic/targets";
import { ProgramOutput } from "../summary/program_output";
import type { ViewProps } from "./view";

function Waiting({ run, task }: ViewProps): VNode {
  return (
    <section class="card waiting">
      <RunProgress run={run} />
      {run.state === "queued" ? (
        <p class="muted">
          Tasks take turns, so that they do not disturb each other's measurements.{" "}
          <a href={href("tasks", { state: "running" })}>See what is running</a>
        </p>
      ) : (
        <p class="muted">
          The hot functions appear here with the first samples.{" "}
          {run.can_manage && stopText(targetOf(task.spec).kind)}
        </p>
      )}
    </section>
  );
}

/** Stands in for the results of a run that has recorded nothing, or nothing yet. */
export function NoResult(view: ViewProps): VNode {
  const { run } = view;
  if (isActive(run)) return <Waiting {...view} />;
  if (!run.error) {
    return (
      <Empty title="Nothing was recorded">
        The run was stopped before sampling began. Run it again to get a result.
      </Empty>
    );
  }
  return (
    <div class="stack">
      <ProblemNotice tone="danger" problem={run.error} />
      {run.can_manage && <ProgramOutput run={run} onlyIfAny />}
    </div>
  );
}
