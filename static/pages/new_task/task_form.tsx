import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { ApiError } from "../../api/client";
import type { Problem, ProcessList, Task, TaskOption } from "../../api/types";
import { Button } from "../../components/button";
import { useFormFocus } from "../../components/field";
import { ProblemNotice } from "../../components/notice";
import { useLogin, useTaskOptions } from "../../hooks/contexts";
import { useAction } from "../../hooks/use_action";
import { useResource } from "../../hooks/use_resource";
import { navigate } from "../../hooks/use_route";
import { pickedTitle } from "../../logic/processes";
import { href, runHref } from "../../logic/route";
import { optionsFor, startsProgram, type Target, targetOf, taskRequest } from "../../logic/targets";
import { type FormValues, hasAdvancedValues } from "../../logic/task_form";
import { OptionField } from "./option_field";
import { ProcessPicker } from "./process_picker";
import { TargetChoice } from "./target_choice";

const NOTHING_PICKED: Problem = {
  kind: "invalid",
  message: "There is nothing to attach to",
  remedy: "Pick a process from the list, or type here.",
};

function Consequence({ target, values }: { target: Target; values: FormValues }): VNode {
  const account = <code>{useLogin().user.os_account}</code>;
  const program = target.kind === "launch" ? "program" : "command";
  return (
    <span class="muted">
      {target.kind === "attach" && "The processes go on running afterwards. "}
      {startsProgram(target.kind, values) && (
        <>
          The {program} runs on this server as {account}.
        </>
      )}
    </span>
  );
}

interface Props {
  initial: FormValues;
  initialTarget: Target;
  /** Notices to show above the buttons. */
  children?: ComponentChildren;
}

export function TaskForm({ initial, initialTarget, children }: Props): VNode {
  const { api } = useLogin();
  const known = useTaskOptions();
  const [values, setValues] = useState(initial);
  const [target, setTarget] = useState(initialTarget);
  const options = optionsFor(known, target, values).filter(({ field }) => field !== "analysis");
  const list = useResource<ProcessList>(target.kind === "launch" ? null : "processes");
  const { isBusy, problem, perform, dismiss } = useAction();
  const form = useFormFocus(problem);
  const more = useRef<HTMLDetailsElement>(null);
  const faulty = options.find(({ field }) => field === problem?.field);

  // Neither an error nor a copied setting may hide in the fold.
  useLayoutEffect(() => {
    const mustShow = faulty?.advanced || hasAdvancedValues(options, initial);
    if (more.current && mustShow) more.current.open = true;
  }, [problem]);

  const create = async (): Promise<void> => {
    const body = taskRequest(known, target, values);
    // The server would take a task without a target for a launch, and ask for a program.
    if (targetOf(body).kind !== target.kind) {
      throw new ApiError(400, { ...NOTHING_PICKED, field: target.by });
    }
    if (body.pids && !values.name?.trim()) {
      body.name = pickedTitle(list.data?.processes ?? [], values.pids ?? "");
    }
    const task = await api<Task>("tasks", { method: "POST", body });
    navigate(runHref(task.latest_run.id));
  };
  const onSubmit = (event: Event): void => {
    event.preventDefault();
    perform(create);
  };
  const change = (field: string, value: string): void => {
    setValues((old) => ({ ...old, [field]: value }));
    if (field === problem?.field) dismiss();
  };
  const retarget = (chosen: Target): void => {
    setTarget(chosen);
    dismiss();
  };

  const renderField = (option: TaskOption): VNode => (
    <OptionField
      key={option.field}
      option={option}
      problem={problem}
      value={values[option.field] ?? ""}
      onChange={(value) => change(option.field, value)}
    />
  );

  const advanced = options.filter((option) => option.advanced);
  const attachBy = options.find(({ field }) => field === target.by);
  return (
    <form ref={form} class="card task-form" onSubmit={onSubmit}>
      <TargetChoice
        target={target}
        canSampleSystem={list.data?.can_sample_system ?? true}
        onChoose={retarget}
      />
      {attachBy && (
        <>
          {renderField(attachBy)}
          <ProcessPicker
            list={list}
            by={target.by}
            value={values[target.by] ?? ""}
            onChange={(value) => change(target.by, value)}
          />
        </>
      )}
      {options.filter((option) => !option.advanced && option !== attachBy).map(renderField)}
      <details ref={more}>
        <summary>
          More options
          <span class="muted">{advanced.map(({ label }) => label.toLowerCase()).join(", ")}</span>
        </summary>
        {advanced.map(renderField)}
      </details>
      <footer class="stack">
        {children}
        {problem && !faulty && <ProblemNotice tone="danger" problem={problem} />}
        <div class="actions">
          <Button look="primary" icon="play" label="Start" disabled={isBusy} />
          <Button label="Cancel" href={href("tasks")} />
          <Consequence target={target} values={values} />
        </div>
      </footer>
    </form>
  );
}
