import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { ApiError } from "../../api/client";
import type { Node } from "../../api/nodes";
import type { Template } from "../../api/routine";
import type { Problem, ProcessList, Spec, Task, TaskOption } from "../../api/types";
import { Button } from "../../components/button";
import { useFormFocus } from "../../components/field";
import type { IconName } from "../../components/icon";
import { Notice, ProblemNotice } from "../../components/notice";
import { ProjectField } from "../../components/project_field";
import { ScheduleFields } from "../../components/schedule_fields";
import { SaveTemplateDialog } from "../../components/task_menu";
import { useLogin, useTaskOptions } from "../../hooks/contexts";
import { useAction } from "../../hooks/use_action";
import type { NodeChoice } from "../../hooks/use_node_choice";
import { useResource } from "../../hooks/use_resource";
import { navigate } from "../../hooks/use_route";
import { analysisOf, optionUnder, watchesMachine } from "../../logic/analyses";
import { accountsOn, listNames, nodeNames } from "../../logic/nodes";
import { pickedTitle } from "../../logic/processes";
import { leadingRun } from "../../logic/rounds";
import { href, runHref, withQuery } from "../../logic/route";
import {
  newScheduleValues,
  type ScheduleValues,
  scheduleFields,
  scheduleRequest,
} from "../../logic/schedules";
import {
  optionsFor,
  startsProgram,
  type Target,
  targetOf,
  targetOn,
  targetUnder,
  taskRequest,
} from "../../logic/targets";
import { analysisChanges, type FormValues, hasAdvancedValues } from "../../logic/task_form";
import { AnalysisChoice } from "./analysis_choice";
import { CountingFields, countingOptions } from "./counting_fields";
import { NodeField } from "./node_field";
import { OnNodes } from "./on_nodes";
import { OptionField } from "./option_field";
import { ProcessPicker } from "./process_picker";
import { MachineNotice, TargetChoice } from "./target_choice";

const NOTHING_PICKED: Problem = {
  kind: "invalid",
  message: "There is nothing to attach to",
  remedy: "Pick a process from the list, or type here.",
};

const NO_NODE: Problem = {
  kind: "invalid",
  message: "No node is ticked",
  remedy: "Tick where the task is to run.",
  field: "nodes",
};

/** Whether an option says what is sampled, and not how. */
function isOfTarget({ field }: TaskOption): boolean {
  return ["command", "arguments", "cpus", "cgroup", "while_command"].includes(field);
}

function Consequence(props: { target: Target; values: FormValues; nodes: Node[] }): VNode {
  const { target, values, nodes } = props;
  const accounts = accountsOn(nodes);
  const program = target.kind === "launch" ? "program" : "command";
  return (
    <span class="muted">
      {target.kind === "attach" && "The processes go on running afterwards. "}
      {startsProgram(target.kind, values) && accounts.length > 0 && (
        <>
          The {program} runs on {nodeNames(nodes)} as <code>{listNames(accounts)}</code>.
        </>
      )}
    </span>
  );
}

function submitLook(isTemplate: boolean, when: ScheduleValues): { label: string; icon: IconName } {
  if (isTemplate) return { label: "Save", icon: "check" };
  return when.kind === "now"
    ? { label: "Start", icon: "play" }
    : { label: "Schedule", icon: "clock" };
}

interface Props {
  initial: FormValues;
  initialTarget: Target;
  /** The nodes' ids. Without any, the form has those that were chosen last. */
  initialNodes?: number[];
  initialProject?: string | null;
  initialWhen?: ScheduleValues["kind"];
  /** Makes the form save this template, rather than start a task. */
  template?: Template | "new";
  /** Notices to show above the buttons. */
  children?: ComponentChildren;
}

function Form({ choice, ...props }: Props & { choice: NodeChoice }): VNode {
  const { initial, initialTarget, template, children } = props;
  const { api } = useLogin();
  const known = useTaskOptions();
  const [values, setValues] = useState(initial);
  const [wanted, setTarget] = useState(initialTarget);
  const [project, setProject] = useState(props.initialProject ?? "");
  const [when, setWhen] = useState(() => newScheduleValues(props.initialWhen ?? "now"));
  const [unsaved, setUnsaved] = useState<Spec>();
  const [savedAs, setSavedAs] = useState<string>();
  const { chosen, shown } = choice;
  const analysis = analysisOf(values);
  const target = targetUnder(targetOn(wanted, chosen.length), analysis);
  const options = optionsFor(known, target, values).filter(({ field }) => field !== "analysis");
  const counting = countingOptions(options);
  const advanced = options.filter((option) => option.advanced && !counting.includes(option));
  const list = useResource<ProcessList>(
    target.kind === "launch" || watchesMachine(analysis) || !shown
      ? null
      : withQuery("processes", { node: shown.id }),
    { version: shown?.state },
  );
  const { isBusy, problem, perform, dismiss } = useAction();
  const form = useFormFocus(problem);
  const more = useRef<HTMLDetailsElement>(null);
  const faulty = options.find(({ field }) => field === problem?.field);
  const isNodeFaulty = choice.isNeeded && ["node", "nodes"].includes(problem?.field ?? "");
  const isShownInPlace =
    faulty || isNodeFaulty || ["project", ...scheduleFields(when)].includes(problem?.field ?? "");

  // Neither an error nor a copied setting may hide in the fold.
  useLayoutEffect(() => {
    const mustShow = (faulty && advanced.includes(faulty)) || hasAdvancedValues(advanced, initial);
    if (more.current && mustShow) more.current.open = true;
  }, [problem, target.kind, analysis]);

  const compose = (): Spec => {
    if (chosen.length === 0) throw new ApiError(400, NO_NODE);
    const body = taskRequest(known, target, values);
    body.nodes = chosen.map(({ id }) => id);
    // The server would take a task without a target for a launch, and ask for a program.
    if (targetOf(body).kind !== target.kind) {
      throw new ApiError(400, { ...NOTHING_PICKED, field: target.by });
    }
    if (body.pids && !values.name?.trim()) {
      body.name = pickedTitle(list.data?.processes ?? [], values.pids ?? "");
    }
    return { ...body, project };
  };
  const create = async (): Promise<void> => {
    const body = { ...compose(), schedule: scheduleRequest(when) };
    const task = await api<Task>("tasks", { method: "POST", body });
    navigate(runHref(leadingRun(task).id));
  };
  const saveTemplate = async (): Promise<void> => {
    if (!template || template === "new") return setUnsaved(compose());
    await api(`templates/${template.id}`, { method: "PATCH", body: { spec: compose() } });
    navigate(href("templates"));
  };
  const onSubmit = (event: Event): void => {
    event.preventDefault();
    perform(template ? saveTemplate : create);
  };
  const change = (field: string, value: string): void => {
    setValues((old) => ({ ...old, [field]: value }));
    if (field === problem?.field) dismiss();
  };
  const analyse = (next: string): void => {
    setValues((old) => ({ ...old, ...analysisChanges(known, old, next) }));
    dismiss();
  };
  const retarget = (next: Target): void => {
    setTarget(next);
    dismiss();
  };
  // On another machine, the same ids would be other processes.
  const moveTo = (ids: number[]): void => {
    choice.choose(ids);
    setValues((old) => ({ ...old, pids: "" }));
    dismiss();
  };

  const renderField = (option: TaskOption): VNode => (
    <OptionField
      key={option.field}
      option={optionUnder(option, analysisOf(values))}
      problem={problem}
      value={values[option.field] ?? ""}
      onChange={(value) => change(option.field, value)}
    />
  );

  const attachBy = options.find(({ field }) => field === target.by);
  const basic = options.filter(
    (option) => !option.advanced && option !== attachBy && !counting.includes(option),
  );
  const countingFields = counting.length > 0 && (
    <CountingFields
      options={counting}
      values={values}
      choice={choice}
      problem={problem}
      onChange={change}
    />
  );
  const unable = chosen.filter((node) =>
    node === shown && list.data
      ? !list.data.can_sample_system
      : node.limits?.allows_system === false,
  );
  return (
    <>
      <form ref={form} class="card task-form" onSubmit={onSubmit}>
        <AnalysisChoice value={analysis} onChoose={analyse} />
        {choice.isNeeded && (
          <NodeField
            choice={choice}
            problem={isNodeFaulty ? problem : undefined}
            onChoose={moveTo}
          />
        )}
        {watchesMachine(analysis) ? (
          <MachineNotice nodes={chosen} />
        ) : (
          <TargetChoice
            target={target}
            nodeCount={chosen.length}
            unable={unable}
            onChoose={retarget}
          />
        )}
        {attachBy && (
          <>
            {renderField(attachBy)}
            <ProcessPicker
              list={list}
              choice={choice}
              by={target.by}
              value={values[target.by] ?? ""}
              onChange={(value) => change(target.by, value)}
            />
          </>
        )}
        {basic.filter(isOfTarget).map(renderField)}
        {analysis === "counters" && countingFields}
        <div class="form-part">
          {basic.filter(({ field }) => field === "name").map(renderField)}
          <ProjectField value={project} problem={problem} onChange={setProject} />
          {!template && (
            <ScheduleFields values={when} isForNewTask problem={problem} onChange={setWhen} />
          )}
        </div>
        <div class="form-part">
          {basic
            .filter((option) => !isOfTarget(option) && option.field !== "name")
            .map(renderField)}
        </div>
        {analysis !== "counters" && countingFields}
        <details ref={more}>
          <summary>
            More options
            <span class="muted">{advanced.map(({ label }) => label.toLowerCase()).join(", ")}</span>
          </summary>
          {advanced.map(renderField)}
        </details>
        <footer class="stack">
          {children}
          {savedAs && <Notice tone="info">Saved as the template “{savedAs}”.</Notice>}
          {problem && !isShownInPlace && <ProblemNotice tone="danger" problem={problem} />}
          <div class="actions">
            <Button look="primary" {...submitLook(Boolean(template), when)} disabled={isBusy} />
            <Button label="Cancel" href={href(template ? "templates" : "tasks")} />
            {!template && (
              <>
                <Button label="Save as a template…" onClick={() => perform(saveTemplate)} />
                <Consequence target={target} values={values} nodes={chosen} />
              </>
            )}
          </div>
        </footer>
      </form>
      {unsaved && (
        <SaveTemplateDialog
          name={String(unsaved.name ?? "")}
          source={{ spec: unsaved }}
          onSaved={template ? () => navigate(href("templates")) : setSavedAs}
          onClose={() => setUnsaved(undefined)}
        />
      )}
    </>
  );
}

export function TaskForm(props: Props): VNode {
  return (
    <OnNodes asked={props.initialNodes}>{(choice) => <Form {...props} choice={choice} />}</OnNodes>
  );
}
