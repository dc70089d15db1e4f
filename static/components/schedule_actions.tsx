// Adding, changing, pausing and removing a task's schedule.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Schedule } from "../api/routine";
import { useLogin } from "../hooks/contexts";
import { useAction } from "../hooks/use_action";
import { newScheduleValues, scheduleRequest, scheduleValuesOf } from "../logic/schedules";
import { Button } from "./button";
import { FailureDialog } from "./failure_dialog";
import { FormDialog } from "./form_dialog";
import { ScheduleFields } from "./schedule_fields";

interface DialogProps {
  task: { id: number; name: string; owner: string };
  schedule: Schedule | null;
  onChanged: () => void;
  onClose: () => void;
}

export function ScheduleDialog({ task, schedule, onChanged, onClose }: DialogProps): VNode {
  const { api, user } = useLogin();
  const [values, setValues] = useState(() =>
    schedule ? scheduleValuesOf(schedule) : newScheduleValues("daily"),
  );
  const save = (): Promise<void> =>
    api(`tasks/${task.id}/schedule`, {
      method: schedule ? "PATCH" : "POST",
      body: scheduleRequest(values),
    })
      .then(onChanged)
      .then(onClose);
  return (
    <FormDialog
      title={schedule ? `Change the schedule of “${task.name}”` : `Schedule “${task.name}”`}
      action={schedule ? "Save" : "Schedule"}
      onSubmit={save}
      onClose={onClose}
    >
      {(problem) => (
        <>
          <ScheduleFields
            values={values}
            isForNewTask={false}
            problem={problem}
            onChange={setValues}
          />
          <p class="muted">
            {task.owner === user.name
              ? "It runs as you, with the rights that you have at each turn."
              : `It runs as the task's owner, ${task.owner}, with their rights and not with yours.`}
            {schedule?.state === "paused" && " It stays paused until it is resumed."}
          </p>
        </>
      )}
    </FormDialog>
  );
}

interface Props {
  schedule: Schedule;
  onChanged: () => void;
}

export function ScheduleActions({ schedule, onChanged }: Props): VNode | null {
  const { api } = useLogin();
  const action = useAction();
  const [dialog, setDialog] = useState<"change" | "remove">();
  if (!schedule.can_manage) return null;

  const { task: id, name, owner, state } = schedule;
  const path = `tasks/${id}/schedule`;
  const isPaused = state === "paused";
  const toggle = (): Promise<void> =>
    api(`${path}/${isPaused ? "resume" : "pause"}`, { method: "POST" }).then(onChanged);
  const close = (): void => setDialog(undefined);
  return (
    <>
      {state !== "over" && (
        <Button
          look="icon"
          icon={isPaused ? "play" : "pause"}
          label={isPaused ? "Resume the schedule" : "Pause the schedule"}
          onClick={() => action.perform(toggle)}
        />
      )}
      <Button
        look="icon"
        icon="edit"
        label="Change the schedule"
        onClick={() => setDialog("change")}
      />
      <Button
        look="icon"
        icon="trash"
        label="Remove the schedule"
        onClick={() => setDialog("remove")}
      />
      {dialog === "change" && (
        <ScheduleDialog
          task={{ id, name, owner }}
          schedule={schedule}
          onChanged={onChanged}
          onClose={close}
        />
      )}
      {dialog === "remove" && (
        <FormDialog
          title={`Remove the schedule of “${name}”?`}
          action="Remove"
          look="danger"
          onSubmit={() => api(path, { method: "DELETE" }).then(onChanged).then(close)}
          onClose={close}
        >
          The task and its runs stay, and a run that is under way goes on.
        </FormDialog>
      )}
      <FailureDialog action={action} />
    </>
  );
}
