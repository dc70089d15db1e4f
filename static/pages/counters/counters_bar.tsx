import type { VNode } from "preact";
import type { MetricCategory } from "../../api/counters";
import { type Segment, Segments } from "../../components/segments";
import { Select } from "../../components/select";
import { navigate } from "../../hooks/use_route";
import { amend, type ParamChanges } from "../../logic/route";
import type { CountersView } from "./event_link";
import type { Split } from "./parts_table";

interface Props extends CountersView {
  categories: MetricCategory[];
  category: string;
  split: Split | "";
}

/** Chooses the category, the part of the run, and how the figures are split. */
export function CountersBar({ counters, view, hotspots, ...props }: Props): VNode {
  const { route, run } = view;
  const change = (changes: ParamChanges): void => navigate(amend(route, changes));
  const choice = (name: string, all: string, others: [string, string][]): VNode => (
    <span class={route.params[name] ? "filter-control is-on" : "filter-control"}>
      <Select
        aria-label={name.replace(/^./, (first) => first.toUpperCase())}
        choices={[["", all] as const, ...others].map(([value, label]) => ({ value, label }))}
        value={name === "category" ? props.category : (route.params[name] ?? "")}
        onChoose={(value) => change({ [name]: value })}
      />
    </span>
  );
  const executions = run.finished_executions ?? 0;
  const splits: Segment<Split | "">[] = [
    { value: "", label: "In all" },
    {
      value: "thread",
      label: "By thread",
      obstacle:
        counters.threads.length > 0 ? undefined : "This run has no counts for single threads",
    },
  ];
  if (counters.executions.length > 0) splits.push({ value: "execution", label: "By execution" });
  const hasLines = counters.events.some(({ has_samples }) => has_samples);
  const canSample = counters.events.some(({ value, can_sample }) => value && can_sample);

  return (
    <div class="counters-bar">
      {props.categories.length > 1 &&
        choice(
          "category",
          "All categories",
          props.categories.map(({ name, label }) => [name, label]),
        )}
      {executions > 1 &&
        choice(
          "execution",
          `All ${executions} executions, added up`,
          Array.from({ length: executions }, (_, index) => [
            `${index + 1}`,
            `Execution ${index + 1}`,
          ]),
        )}
      {counters.regions.length > 0 &&
        choice(
          "region",
          "The whole program",
          counters.regions.map((name) => [name, `Region ${name}`]),
        )}
      <Segments
        label="Show"
        segments={splits}
        value={props.split}
        onChoose={(by) => change({ by })}
      />
      {(hasLines || canSample) && (
        <span class="muted">
          Click an event to {hasLines ? "open the line with the most" : hotspots.effect}.
        </span>
      )}
    </div>
  );
}
