// What is done to a task now and then: filing, scheduling, saving and deleting it.
import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Run, Spec, Task } from "../api/types";
import { useLogin } from "../hooks/contexts";
import { navigate } from "../hooks/use_route";
import { plural } from "../logic/format";
import { isTaskActive } from "../logic/rounds";
import { href } from "../logic/route";
import { isActive } from "../logic/run_status";
import { awaitsTurn } from "../logic/schedules";
import { hiddenVariables } from "../logic/task_form";
import { Button } from "./button";
import { FormDialog } from "./form_dialog";
import { NameDialog } from "./name_dialog";
import { Notice } from "./notice";
import { type Point, PopupMenu } from "./popup_menu";
import { ProjectField } from "./project_field";
import { ResolveDialog } from "./resolve_dialog";
import { DeleteRunDialog } from "./run_keeping";
import { ScheduleDialog } from "./schedule_actions";

type Errand = "move" | "schedule" | "template" | "resolve" | "delete-run" | "delete-task";

interface Props {
  task: Task;
  /** The run whose page this is, if any. */
  run?: Run;
  onChanged: () => void;
}

function MoveDialog({ task, onChanged, onClose }: Props & { onClose: () => void }): VNode {
  const { api } = useLogin();
  const [project, setProject] = useState(task.project ?? "");
  const move = (): Promise<void> =>
    api(`tasks/${task.id}`, { method: "PATCH", body: { project } }).then(onChanged).then(onClose);
  return (
    <FormDialog title={`Move “${task.name}”`} action="Move" onSubmit={move} onClose={onClose}>
      {(problem) => <ProjectField value={project} problem={problem} onChange={setProject} />}
    </FormDialog>
  );
}

function DeleteDialog({ task, onChanged, onClose }: Props & { onClose: () => void }): VNode {
  const { api } = useLogin();
  const isScheduled = task.schedule !== null && task.schedule.state !== "over";
  const remove = (): Promise<void> =>
    api(`tasks/${task.id}`, { method: "DELETE" }).then(onClose).then(onChanged);
  return (
    <FormDialog
      title={`Delete “${task.name}”?`}
      action="Delete"
      look="danger"
      onSubmit={remove}
      onClose={onClose}
    >
      The task and its {task.run_count > 1 ? plural(task.run_count, "run") : "run"} will be gone for
      good
      {isScheduled && ", and its schedule with them"}.{" "}
      {task.pinned_runs > 0 && (
        <strong>That includes {plural(task.pinned_runs, "pinned run")}.</strong>
      )}
    </FormDialog>
  );
}

interface TemplateProps {
  name: string;
  source: { task: number } | { spec: Spec };
  /** The variables that will be left out. */
  hidden?: string[];
  onSaved: (name: string) => void;
  onClose: () => void;
}

export function SaveTemplateDialog(props: TemplateProps): VNode {
  const { source, hidden = [], onSaved, onClose } = props;
  const { api } = useLogin();
  const save = async (name: string): Promise<void> => {
    await api("templates", { method: "POST", body: { name, ...source } });
    onClose();
    onSaved(name.trim());
  };
  return (
    <NameDialog
      title="Save as a template"
      action="Save"
      initial={props.name}
      help="Everyone can use it, as themselves. Its environment values are for you and admins only."
      onSubmit={save}
      onClose={onClose}
    >
      {hidden.length > 0 && (
        <Notice tone="warning" title="The environment is left out.">
          Only the task's owner and admins see the values of {hidden.join(", ")}.
        </Notice>
      )}
    </NameDialog>
  );
}

export function TaskMenu(props: Props & { onDeleted: () => void }): VNode | null {
  const { task, run, onChanged, onDeleted } = props;
  const { user, viewedRuns } = useLogin();
  const anchor = useRef<HTMLSpanElement>(null);
  const [at, setAt] = useState<Point>();
  const [errand, setErrand] = useState<Errand>();

  const canRun = task.nodes.length > 0;
  const offers: [Errand, string, boolean][] = [
    ["move", "Move to a project…", task.can_manage],
    ["schedule", task.schedule ? "Change the schedule…" : "Schedule…", task.can_manage && canRun],
    ["template", "Save as a template…", user.role !== "viewer" && canRun],
    [
      "resolve",
      "Add symbols or source…",
      Boolean(run?.can_manage && run.has_data && !isActive(run)),
    ],
    [
      "delete-run",
      "Delete this run…",
      Boolean(run?.can_manage && !isActive(run) && task.run_count > 1),
    ],
    [
      "delete-task",
      "Delete the task…",
      task.can_manage && (!isTaskActive(task) || awaitsTurn(task)),
    ],
  ];
  const items = offers
    .filter(([, , isOffered]) => isOffered)
    .map(([chosen, label]) => ({ label, choose: () => setErrand(chosen) }));
  if (viewedRuns || items.length === 0) return null;

  const open = (): void => {
    const { left = 0, bottom = 0 } = anchor.current?.getBoundingClientRect() ?? {};
    setAt({ clientX: left, clientY: bottom });
  };
  const shared = { task, onChanged, onClose: () => setErrand(undefined) };
  return (
    <span ref={anchor} class="task-menu">
      <Button look="icon" icon="more" label="More actions" onClick={open} />
      {at && (
        <PopupMenu subject={task.name} items={items} at={at} onClose={() => setAt(undefined)} />
      )}
      {errand === "move" && <MoveDialog {...shared} />}
      {errand === "schedule" && <ScheduleDialog {...shared} schedule={task.schedule} />}
      {errand === "template" && (
        <SaveTemplateDialog
          name={task.name}
          source={{ task: task.id }}
          hidden={hiddenVariables(task.spec)}
          onSaved={() => navigate(href("templates"))}
          onClose={shared.onClose}
        />
      )}
      {errand === "resolve" && run && <ResolveDialog run={run} onClose={shared.onClose} />}
      {errand === "delete-run" && run && (
        <DeleteRunDialog run={run} task={task} onClose={shared.onClose} />
      )}
      {errand === "delete-task" && <DeleteDialog {...shared} onChanged={onDeleted} />}
    </span>
  );
}
