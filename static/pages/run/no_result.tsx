import type { VNode } from "preact";
import type { Run } from "../../api/types";
import { ProblemNotice } from "../../components/notice";
import { RunProgress } from "../../components/run_progress";
import { Empty } from "../../components/states";
import { href } from "../../logic/route";
import { isActive } from "../../logic/run_status";
import { ProgramOutput } from "../summary/program_output";
import type { ViewProps } from "./view";

function Waiting({ run }: { run: Run }): VNode {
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
          The result appears here when the program ends{run.duration_s && " or the time is up"}.{" "}
          {run.can_manage && "Stop ends the program and keeps what was recorded."}
        </p>
      )}
    </section>
  );
}

/** Stands in for the results of a run that is still going on, or that recorded nothing. */
export function NoResult({ run }: ViewProps): VNode {
  if (isActive(run)) return <Waiting run={run} />;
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
