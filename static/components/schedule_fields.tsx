import type { VNode } from "preact";
import { useId } from "preact/hooks";
import type { Problem } from "../api/types";
import { type ScheduleValues, scheduleFields, wallTime } from "../logic/schedules";
import { Field } from "./field";
import { type Segment, Segments } from "./segments";

const KINDS: Segment<ScheduleValues["kind"]>[] = [
  { value: "now", label: "Now" },
  { value: "once", label: "Once, later" },
  { value: "daily", label: "Daily" },
  { value: "interval", label: "At intervals" },
];

interface Props {
  values: ScheduleValues;
  /** Whether the task is yet to be made, so that it could also start now. */
  isForNewTask: boolean;
  problem: Problem | undefined;
  onChange: (values: ScheduleValues) => void;
}

function describe(field: keyof ScheduleValues, props: Props): [string, string, string] {
  const { kind, time_zone } = props.values;
  const clock = wallTime(Date.now(), time_zone.trim())?.replace("T", " ");
  const start = props.isForNewTask
    ? "Optional. Without it, the first run starts at once."
    : "Optional. Without it, a new interval is counted from now.";
  switch (field) {
    case "every_minutes":
      return ["Every", "text", "A turn is skipped while the previous run is still going on."];
    case "time":
      return ["Time of day", "time", ""];
    case "at":
      return [
        kind === "once" ? "Date and time" : "Starting at",
        "datetime-local",
        kind === "once" ? "" : start,
      ];
    default:
      return ["Time zone", "text", clock ? `It is now ${clock} there.` : "Such as Europe/Berlin."];
  }
}

/** The rows of a form that say when a task runs. */
export function ScheduleFields(props: Props): VNode {
  const { values, isForNewTask, problem, onChange } = props;
  const zones = useId();
  return (
    <>
      <Segments
        label="When"
        segments={isForNewTask ? KINDS : KINDS.slice(1)}
        value={values.kind}
        onChoose={(kind) => onChange({ ...values, kind })}
      />
      {scheduleFields(values).map((field) => {
        const [label, type, help] = describe(field, props);
        return (
          <Field key={field} name={field} label={label} help={help} problem={problem}>
            {(control) => (
              <>
                <input
                  {...control}
                  type={type as "text"}
                  class={`holds-timing holds-${field}`}
                  list={field === "time_zone" ? zones : undefined}
                  spellcheck={false}
                  value={values[field]}
                  onInput={(event) => onChange({ ...values, [field]: event.currentTarget.value })}
                />
                {field === "every_minutes" && <span class="unit">minutes</span>}
              </>
            )}
          </Field>
        );
      })}
      {values.kind !== "now" && (
        <datalist id={zones}>
          {["UTC", ...Intl.supportedValuesOf("timeZone")].map((zone) => (
            <option key={zone} value={zone} />
          ))}
        </datalist>
      )}
    </>
  );
}
