import type { VNode } from "preact";
import type { Problem, TaskOption } from "../../api/types";
import { type ControlProps, Field } from "../../components/field";
import { Select } from "../../components/select";

const UNITS: Record<string, string> = {
  seconds: "seconds",
  hertz: "Hz",
  megabytes: "MB",
  times: "times",
};
const PLACEHOLDERS: Record<string, string> = {
  command: "/path/to/program (required)",
  environment: "NAME=VALUE",
  pids: "Pick from the list, or type ids",
  process_name: "Pick from the list, or type a name",
  container: "Pick from the list, or type a name or id",
  unit: "Pick from the list, or type a name",
  cpus: "All CPUs",
  cgroup: "The whole system",
};
const AFRESH = "It is looked up afresh on each run.";
const REMARKS: Record<string, string> = { container: AFRESH, unit: AFRESH };

interface Props {
  option: TaskOption;
  problem: Problem | undefined;
  value: string;
  onChange: (value: string) => void;
}

/** Numbers are typed as text too: the server reads "2m" and "10 kHz". */
function OptionInput({
  option,
  control,
  value,
  onChange,
}: Props & { control: ControlProps }): VNode {
  if (option.choices) {
    return <Select {...control} choices={option.choices} value={value} onChoose={onChange} />;
  }
  if (option.kind === "switch") {
    return (
      <input
        {...control}
        type="checkbox"
        checked={value === "true"}
        onChange={(event) => onChange(String(event.currentTarget.checked))}
      />
    );
  }
  const shared = {
    ...control,
    value,
    placeholder: PLACEHOLDERS[option.field],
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

export function OptionField(props: Props): VNode {
  const { field, label, help } = props.option;
  const remarks = `${help} ${REMARKS[field] ?? ""}`;
  return (
    <Field name={field} label={label} help={remarks} problem={props.problem}>
      {(control) => <OptionInput {...props} control={control} />}
    </Field>
  );
}
