import type { VNode } from "preact";
import type { Run } from "../../api/types";
import { ProblemNotice } from "../../components/notice";
import { RunProgress } from "../../components/run_progress";
import { Empty } from "../../components/states";
import { href, nodeHref } from "../../logic/route";
import { awaitsNode, isActive, isScheduled, isUnreachable } from "../../logic/run_status";
import { stopText, targetOf } from "../../logic/targets";
import { ProgramOutput } from "../summary/program_output";
import type { ViewProps } from "./view";

function QueueRemark({ run }: { run: Run }): VNode {
  if (isScheduled(run)) {
    return <>It starts then on {run.node?.name}, or as soon after as that node is free.</>;
  }
  if (awaitsNode(run) && run.node) {
    return (
      <>
        It starts when the node is back. {run.can_manage && "Stop withdraws it. "}
        <a href={nodeHref(run.node.id)}>See the node</a>
      </>
    );
  }
  return (
    <>
      A node's tasks take turns, so that they do not disturb each other's measurements.{" "}
      <a href={href("tasks", { state: "running", node: run.node?.id })}>See what is running</a>
    </>
  );
}

function Waiting({ run, task }: ViewProps): VNode {
  return (
    <section class="card waiting">
      <RunProgress run={run} />
      {run.state === "queued" ? (
        <p class="muted">
          <QueueRemark run={run} />
        </p>
      ) : (
        <p class="muted">
          The first results appear here within a second or two of the start.{" "}
          {run.can_manage && stopText(targetOf(task.spec).kind)}
        </p>
      )}
    </section>
  );
}

/** Stands in for the results of a run that has recorded nothing, or nothing yet. */
export function NoResult(view: ViewProps): VNode | null {
  const { run } = view;
  if (isUnreachable(run)) return null;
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
