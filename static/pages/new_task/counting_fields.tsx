// What a task counts or samples: metrics, events by name, and whether they are simulated.
import type { VNode } from "preact";
import { useId, useLayoutEffect, useState } from "preact/hooks";
import type { Countable } from "../../api/countable";
import type { Problem, TaskOption } from "../../api/types";
import { Field } from "../../components/field";
import { Notice, ProblemNotice, Remedy } from "../../components/notice";
import type { NodeChoice } from "../../hooks/use_node_choice";
import { useResource } from "../../hooks/use_resource";
import { analysisOf, optionUnder } from "../../logic/analyses";
import { eventObstacles, eventSuggestions, type Simulation } from "../../logic/countable";
import { sentence } from "../../logic/format";
import { withQuery } from "../../logic/route";
import type { FormValues } from "../../logic/task_form";
import { MetricPicker } from "./metric_picker";
import { OptionField } from "./option_field";

const FIELDS = ["simulate", "metrics", "event", "metric_file"];

/** The options that these fields take over from the rest of the form. */
export function countingOptions(options: TaskOption[]): TaskOption[] {
  const hasMetrics = options.some(({ field }) => field === "metrics");
  return hasMetrics ? options.filter(({ field }) => FIELDS.includes(field)) : [];
}

interface Props {
  options: TaskOption[];
  values: FormValues;
  choice: NodeChoice;
  problem: Problem | undefined;
  onChange: (field: string, value: string) => void;
}

function simulationOf({ options, values }: Props, countable: Countable | undefined): Simulation {
  if (!options.some(({ field }) => field === "simulate")) return "impossible";
  if (values.simulate === "true") return "on";
  return countable?.simulation?.available ? "possible" : "impossible";
}

function PmuNotice({ countable, ...props }: Props & { countable: Countable }): VNode | null {
  const { has_pmu, simulation } = countable;
  const node = props.choice.shown?.name;
  const lacksValgrind = simulation?.available === false;
  const isLaunch = props.options.some(({ field }) => field === "simulate");
  const howToGetIt = lacksValgrind && (
    <Remedy
      text={`${sentence(simulation.reason ?? "It needs Valgrind")} ${simulation.remedy ?? ""}`}
    />
  );
  if (lacksValgrind && simulationOf(props, countable) === "on") {
    return (
      <Notice tone="warning" title={`${node} cannot simulate.`}>
        {howToGetIt}
      </Notice>
    );
  }
  if (has_pmu) return null;
  return (
    <Notice tone="info" title={`${node} has no hardware counters to use.`}>
      {isLaunch
        ? "Caches and branches can be simulated instead. "
        : "Caches and branches can be simulated, but only for a program that the task launches. "}
      {howToGetIt}
    </Notice>
  );
}

interface EventProps extends Props {
  option: TaskOption;
  countable: Countable | undefined;
}

function EventField({ option, countable, ...props }: EventProps): VNode {
  const id = useId();
  const text = props.values.event ?? "";
  const simulation = simulationOf(props, countable);
  const obstacles = countable ? eventObstacles(text, countable, simulation) : [];
  const help = obstacles.map(([name, reason]) => `${name}: ${sentence(reason)}`).join(" ");
  return (
    <Field name="event" label={option.label} help={help || option.help} problem={props.problem}>
      {(control) => (
        <>
          <input
            {...control}
            class={help ? "holds-names has-obstacle" : "holds-names"}
            list={id}
            value={text}
            spellcheck={false}
            autocomplete="off"
            autocapitalize="none"
            onInput={(event) => props.onChange("event", event.currentTarget.value)}
          />
          <datalist id={id}>
            {countable &&
              eventSuggestions(text, countable, simulation).map((each) => (
                <option key={each.text} value={each.text} label={each.meaning ?? undefined} />
              ))}
          </datalist>
        </>
      )}
    </Field>
  );
}

function Fields(props: Props): VNode {
  const { options, values, choice, problem, onChange } = props;
  const { shown } = choice;
  const resource = useResource<Countable>(shown ? withQuery("events", { node: shown.id }) : null, {
    version: shown?.state,
  });
  const countable = resource.data;
  const optionOf = (name: string): TaskOption | undefined => {
    const option = options.find(({ field }) => field === name);
    return option && optionUnder(option, analysisOf(values));
  };
  const plainField = (name: string): VNode | undefined => {
    const option = optionOf(name);
    const change = (value: string): void => onChange(name, value);
    return (
      option && (
        <OptionField
          option={option}
          problem={problem}
          value={values[name] ?? ""}
          onChange={change}
        />
      )
    );
  };
  const choose = (names: string, needsSimulation: boolean): void => {
    onChange("metrics", names);
    if (needsSimulation) onChange("simulate", "true");
  };
  const event = optionOf("event");
  return (
    <div class="counting-fields">
      {resource.error && <ProblemNotice tone="warning" problem={resource.error.problem} />}
      {countable && <PmuNotice {...props} countable={countable} />}
      {plainField("simulate")}
      {!resource.error && (
        <div class="field">
          <span>Categories</span>
          {countable ? (
            <MetricPicker
              countable={countable}
              simulation={simulationOf(props, countable)}
              hasOtherNodes={choice.chosen.length > 1}
              value={values.metrics ?? ""}
              onChange={choose}
            />
          ) : (
            <p class="field-help">Asking the node what it can count…</p>
          )}
        </div>
      )}
      {plainField("metrics")}
      {event && <EventField {...props} option={event} countable={countable} />}
      {plainField("metric_file")}
    </div>
  );
}

/** Most hotspot tasks need none of this, so there it is folded away until something is set. */
function Folded(props: Props): VNode {
  const { options, values, problem } = props;
  const mustShow = options.some(
    ({ field }) => field === problem?.field || !["", "false"].includes(values[field] ?? ""),
  );
  const [isOpen, setOpen] = useState(mustShow);
  useLayoutEffect(() => {
    if (mustShow) setOpen(true);
  }, [mustShow, problem]);
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        Events and ratios
        <span class="muted">sample cache misses or page faults, add IPC per line, simulate</span>
      </summary>
      {isOpen && <Fields {...props} />}
    </details>
  );
}

export function CountingFields(props: Props): VNode {
  if (analysisOf(props.values) !== "counters") return <Folded {...props} />;
  return (
    <div class="form-part">
      <Fields {...props} />
    </div>
  );
}
