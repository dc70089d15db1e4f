// From a count to its lines: the hotspot task that samples the same target.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { NextAnalysis } from "../../api/triage";
import type { Task } from "../../api/types";
import { Dialog } from "../../components/dialog";
import { FailureDialog } from "../../components/failure_dialog";
import { Command } from "../../components/notice";
import { useLogin } from "../../hooks/contexts";
import { useAction } from "../../hooks/use_action";
import { navigate } from "../../hooks/use_route";
import { runHref, withQuery } from "../../logic/route";
import { nextFormHref, nextStep } from "../../logic/triage";
import type { ViewProps } from "../run/view";

export interface HotspotTask {
  /** Samples the event, or without one the CPU time. */
  start: (event?: string) => void;
  /** What a click does for this user, to end a sentence such as "Click an event to". */
  effect: string;
  isBusy: boolean;
  dialogs: VNode;
}

/** Leaves room for the event in a task's name. */
const LONGEST_NAME = 60;

const EFFECTS: Record<string, string> = {
  start: "start a task that samples it",
  form: "fill in a task that samples it",
};

function CommandDialog({ next, onClose }: { next: NextAnalysis; onClose: () => void }): VNode {
  return (
    <Dialog title={next.label} onClose={onClose}>
      {next.command ? (
        <>
          <p>Run this on the machine of the recording, and open the file that it writes.</p>
          <Command text={next.command} />
        </>
      ) : (
        <p>
          This run does not say what was recorded. Record it with <code>perfboard record</code>, and
          name the event with <code>--event</code>.
        </p>
      )}
    </Dialog>
  );
}

export function useHotspotTask(view: ViewProps): HotspotTask {
  const login = useLogin();
  const action = useAction();
  const [shown, show] = useState<NextAnalysis>();
  const { run, task } = view;
  const step = nextStep({ analysis: "hotspot", command: null }, view, login);

  const start = async (event: string | undefined): Promise<void> => {
    const next = await login.api<NextAnalysis>(withQuery(`runs/${run.id}/hotspot-task`, { event }));
    if (step === "form") return navigate(nextFormHref(next, run));
    if (step !== "start") return show(next);
    const name = event ? `${run.name.slice(0, LONGEST_NAME)}: ${event}` : task.spec.name;
    const body = { ...task.spec, ...next.changes, name, node: run.node?.id, project: task.project };
    const { id } = (await login.api<Task>("tasks", { method: "POST", body })).latest_run;
    navigate(event ? runHref(id, "source", { hottest: "line" }) : runHref(id));
  };
  return {
    start: (event) => void action.perform(() => start(event)),
    effect: EFFECTS[step] ?? "get the command that samples it",
    isBusy: action.isBusy,
    dialogs: (
      <>
        <FailureDialog action={action} />
        {shown && <CommandDialog next={shown} onClose={() => show(undefined)} />}
      </>
    ),
  };
}
