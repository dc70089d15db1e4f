import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Task, TaskOption } from "../../api/types";
import { Button } from "../../components/button";
import { type ControlProps, Field, useFormFocus } from "../../components/field";
import { ProblemNotice } from "../../components/notice";
import { Select } from "../../components/select";
import { useLogin, useTaskOptions } from "../../hooks/contexts";
import { useAction } from "../../hooks/use_action";
import { navigate } from "../../hooks/use_route";
import { href, runHref } from "../../logic/route";
import { type FormValues, hasAdvancedValues } from "../../logic/task_form";

const UNITS: Record<string, string> = { seconds: "seconds", hertz: "Hz" };
const PLACEHOLDERS: Record<string, string> = {
  command: "/path/to/program (required)",
  environment: "NAME=VALUE",
};

interface InputProps {
  option: TaskOption;
  control: ControlProps;
  value: string;
  onChange: (value: string) => void;
}

/** Numbers are typed as text too: the server reads "2m" and "10 kHz". */
function OptionInput({ option, control, value, onChange }: InputProps): VNode {
  if (option.choices) {
    return <Select {...control} choices={option.choices} value={value} onChoose={onChange} />;
  }
  const shared = {
    ...control,
    value,
    placeholder: PLACEHOLDERS[option.kind],
    class: `holds-${option.kind}`,
    spellcheck: false,
    autocapitalize: "none" as const,
    onInput: (event: { currentTarget: { value: string } }) => onChange(event.currentTarget.value),
  };
  if (option.kind === "environment") return <textarea {...shared} rows={3} />;
  return (
    <>
      <input {...shared} />
      {UNITS[option.kind] && <span class="unit">{UNITS[option.kind]}</span>}
    </>
  );
}

interface Props {
  initial: FormValues;
  /** Notices to show above the buttons. */
  children?: ComponentChildren;
}

export function TaskForm({ initial, children }: Props): VNode {
  const { api, user } = useLogin();
  const options = useTaskOptions().filter(({ field }) => field !== "analysis");
  const [values, setValues] = useState(initial);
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
    const task = await api<Task>("tasks", { method: "POST", body: values });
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

  const renderField = (option: TaskOption): VNode => {
    const { field, label, help } = option;
    return (
      <Field key={field} name={field} label={label} help={help} problem={problem}>
        {(control) => (
          <OptionInput
            option={option}
            control={control}
            value={values[field] ?? ""}
            onChange={(value) => change(field, value)}
          />
        )}
      </Field>
    );
  };

  const advanced = options.filter((option) => option.advanced);
  return (
    <form ref={form} class="card task-form" onSubmit={onSubmit}>
      {options.filter((option) => !option.advanced).map(renderField)}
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
          <span class="muted">
            The program runs on this server as <code>{user.os_account}</code>.
          </span>
        </div>
      </footer>
    </form>
  );
}
