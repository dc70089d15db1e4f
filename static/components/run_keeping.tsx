// Pinning a run, and deleting one.
import type { VNode } from "preact";
import type { Run, Task } from "../api/types";
import { useLogin } from "../hooks/contexts";
import { useAction } from "../hooks/use_action";
import { navigate } from "../hooks/use_route";
import { formatBytes } from "../logic/format";
import { href, runHref } from "../logic/route";
import { Button } from "./button";
import { FailureDialog } from "./failure_dialog";
import { FormDialog } from "./form_dialog";
import { Tag } from "./labels";

export function PinnedTag({ run }: { run: Run }): VNode | null {
  return run.is_pinned ? <Tag text="pinned" title="Retention never removes this run" /> : null;
}

export function PinButton({ run, onChanged }: { run: Run; onChanged: () => void }): VNode | null {
  const { api } = useLogin();
  const action = useAction();
  if (!run.can_manage) return null;

  const verb = run.is_pinned ? "Unpin" : "Pin";
  const toggle = (): Promise<void> =>
    api(`runs/${run.id}/${verb.toLowerCase()}`, { method: "POST" }).then(onChanged);
  return (
    <>
      <Button
        look="icon"
        icon={run.is_pinned ? "unpin" : "pin"}
        label={`${verb} run ${run.number}`}
        title={run.is_pinned ? "Unpin: retention may remove it" : "Pin: retention never removes it"}
        onClick={() => action.perform(toggle)}
      />
      <FailureDialog action={action} />
    </>
  );
}

interface DeleteProps {
  run: Run;
  task: Task;
  /** Called if the page is not that of the run itself. */
  onDeleted?: () => void;
  onClose: () => void;
}

export function DeleteRunDialog({ run, task, onDeleted, onClose }: DeleteProps): VNode {
  const { api } = useLogin();
  const others = task.runs.filter((id) => id !== run.id);
  const remove = async (): Promise<void> => {
    await api(`runs/${run.id}`, { method: "DELETE" });
    onClose();
    const nearest = others.find((id) => id > run.id) ?? others.at(-1);
    if (onDeleted) onDeleted();
    else navigate(nearest ? runHref(nearest, "history") : href("tasks"), { replace: true });
  };
  return (
    <FormDialog
      title={`Delete run ${run.number} of “${task.name}”?`}
      action="Delete"
      look="danger"
      onSubmit={remove}
      onClose={onClose}
    >
      It will be gone for good
      {run.size_bytes ? `, which frees ${formatBytes(run.size_bytes)}` : ""}.{" "}
      {others.length > 0 ? "The task's other runs stay." : "The task goes with its last run."}{" "}
      {run.is_pinned && <strong>It is pinned.</strong>}
    </FormDialog>
  );
}
