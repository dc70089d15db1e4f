import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Task } from "../api/types";
import { useLogin } from "../hooks/contexts";
import { useAction } from "../hooks/use_action";
import { plural } from "../logic/format";
import { isTaskActive } from "../logic/rounds";
import { href } from "../logic/route";
import { awaitsTurn } from "../logic/schedules";
import { stopText, targetOf } from "../logic/targets";
import { launchObstacle } from "../logic/task_form";
import { Button } from "./button";
import { Dialog } from "./dialog";
import { FailureDialog } from "./failure_dialog";
import { RunAgainDialog } from "./run_again_dialog";

interface Props {
  task: Task;
  look: "plain" | "icon";
  onStopped: () => void;
  onQueued: (task: Task) => void;
  onDeleted: () => void;
}

/** The buttons for what this user may do with a task in its present state. */
export function TaskActions({ task, look, onStopped, onQueued, onDeleted }: Props): VNode {
  const { api, user } = useLogin();
  const action = useAction();
  const { isBusy, perform } = action;
  const [isConfirmingDelete, setConfirmingDelete] = useState(false);
  const [isConfirmingRun, setConfirmingRun] = useState(false);
  const canLaunch = launchObstacle(user) === null;
  const isWaiting = awaitsTurn(task);
  const isScheduled = task.schedule !== null && task.schedule.state !== "over";
  const canStop = task.can_manage && isTaskActive(task) && !isWaiting;
  const canChange = task.can_manage && !canStop;

  const stop = async (): Promise<void> => {
    await api(`tasks/${task.id}/stop`, { method: "POST" });
    onStopped();
  };
  const runAgain = async (): Promise<void> => {
    setConfirmingRun(false);
    onQueued(await api<Task>(`tasks/${task.id}/run`, { method: "POST" }));
  };
  const remove = async (): Promise<void> => {
    setConfirmingDelete(false);
    await api(`tasks/${task.id}`, { method: "DELETE" });
    onDeleted();
  };

  const shared = { look, disabled: isBusy };
  return (
    <>
      {canStop && (
        <Button
          {...shared}
          icon="stop"
          label="Stop"
          title={stopText(targetOf(task.spec).kind) + (isScheduled ? " The schedule goes on." : "")}
          onClick={() => perform(stop)}
        />
      )}
      {canChange && canLaunch && !task.is_upload && (
        <Button
          {...shared}
          icon="again"
          label={isWaiting ? "Run now" : "Run again"}
          onClick={() => (task.owner === user.name ? perform(runAgain) : setConfirmingRun(true))}
        />
      )}
      {canLaunch && (
        <Button
          look="icon"
          icon="edit"
          label="Edit as new task"
          href={href("tasks/new", { from: task.id })}
        />
      )}
      {canChange && (
        <Button
          {...shared}
          look="icon"
          icon="trash"
          label="Delete"
          onClick={() => setConfirmingDelete(true)}
        />
      )}
      {isConfirmingRun && (
        <RunAgainDialog
          task={task}
          onConfirm={() => perform(runAgain)}
          onClose={() => setConfirmingRun(false)}
        />
      )}
      {isConfirmingDelete && (
        <Dialog
          title={`Delete “${task.name}”?`}
          confirm={<Button look="danger" label="Delete" onClick={() => perform(remove)} />}
          onClose={() => setConfirmingDelete(false)}
        >
          <p>
            The task and {task.run_count > 1 ? `its ${task.run_count} runs` : "its run"} will be
            gone for good{isScheduled && ", and its schedule with them"}.{" "}
            {task.pinned_runs > 0 && (
              <strong>That includes {plural(task.pinned_runs, "pinned run")}.</strong>
            )}
          </p>
        </Dialog>
      )}
      <FailureDialog action={action} />
    </>
  );
}
