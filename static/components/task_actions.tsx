import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Task } from "../api/types";
import { useLogin } from "../hooks/contexts";
import { useAction } from "../hooks/use_action";
import { isTaskActive } from "../logic/rounds";
import { href } from "../logic/route";
import { awaitsTurn } from "../logic/schedules";
import { stopText, targetOf } from "../logic/targets";
import { launchObstacle } from "../logic/task_form";
import { Button } from "./button";
import { FailureDialog } from "./failure_dialog";
import { RunAgainDialog } from "./run_again_dialog";

interface Props {
  task: Task;
  look: "plain" | "icon";
  onStopped: () => void;
  onQueued: (task: Task) => void;
}

/** The buttons for what this user may do with a task in its present state. */
export function TaskActions({ task, look, onStopped, onQueued }: Props): VNode {
  const { api, user } = useLogin();
  const action = useAction();
  const { isBusy, perform } = action;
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
      {isConfirmingRun && (
        <RunAgainDialog
          task={task}
          onConfirm={() => perform(runAgain)}
          onClose={() => setConfirmingRun(false)}
        />
      )}
      <FailureDialog action={action} />
    </>
  );
}
