import type { VNode } from "preact";
import { useId, useState } from "preact/hooks";
import type { Countable, CountableCategory, CountableMetric } from "../../api/countable";
import { Icon } from "../../components/icon";
import { Tag } from "../../components/labels";
import { Remedy } from "../../components/notice";
import {
  hasName,
  type Prospect,
  prospectOf,
  type Simulation,
  toggleCategory,
  toggleMetric,
} from "../../logic/countable";
import { unitWords } from "../../logic/counters";
import { plural } from "../../logic/format";

const TAGS = {
  "needs-simulation": "needs simulation",
  counted: "",
  simulated: "simulated",
  unavailable: "unavailable",
};

interface Props {
  countable: Countable;
  simulation: Simulation;
  /** Whether another chosen node may count what this one cannot. */
  hasOtherNodes: boolean;
  /** The chosen names. */
  value: string;
  onChange: (value: string, needsSimulation: boolean) => void;
}

interface ChoiceProps extends Pick<Props, "hasOtherNodes" | "onChange"> {
  label: string;
  remark: string | null;
  prospect: Prospect;
  isChosen: boolean;
  isPartly?: boolean;
  toggled: string;
}

function Choice({ label, remark, prospect, isChosen, ...props }: ChoiceProps): VNode {
  const id = useId();
  const { state, reason } = prospect;
  const isOut = state === "unavailable";
  return (
    <label class={isOut ? "metric-choice is-out" : "metric-choice"}>
      <input
        type="checkbox"
        aria-label={label}
        aria-describedby={id}
        checked={isChosen}
        indeterminate={Boolean(props.isPartly)}
        disabled={isOut && !isChosen && !props.isPartly && !props.hasOtherNodes}
        onChange={() => props.onChange(props.toggled, !isChosen && state === "needs-simulation")}
      />
      <span>
        <strong>{label}</strong>{" "}
        {TAGS[state] && <Tag text={TAGS[state]} title={reason ?? undefined} />}
      </span>
      <span id={id} class="footnote">
        <Remedy text={isOut ? reason : remark} />
      </span>
    </label>
  );
}

function Category({ category, ...props }: Props & { category: CountableCategory }): VNode {
  const { countable, simulation, value } = props;
  const metrics = countable.metrics.filter((metric) => metric.category === category.name);
  const isWhole = hasName(value, category.name);
  const isPartly = !isWhole && metrics.some(({ name }) => hasName(value, name));
  const [isOpen, setOpen] = useState(isPartly);
  const isUsable = (metric: CountableMetric): boolean =>
    props.hasOtherNodes || prospectOf(metric, simulation).state !== "unavailable";
  return (
    <li>
      <Choice
        {...props}
        label={category.label}
        remark={category.meaning}
        prospect={prospectOf(category, simulation)}
        isChosen={isWhole}
        isPartly={isPartly}
        toggled={toggleCategory(value, category, metrics)}
      />
      <button
        type="button"
        class="button is-quiet"
        aria-label={`Metrics of ${category.label}`}
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        {plural(metrics.length, "metric")} <Icon name={isOpen ? "up" : "down"} />
      </button>
      {isOpen && (
        <ul>
          {metrics.map((metric) => (
            <li key={metric.name} title={metric.meaning ?? undefined}>
              <Choice
                {...props}
                label={`${metric.label} ${unitWords(metric.unit)}`.trim()}
                remark={`\`${metric.formula}\``}
                prospect={prospectOf(metric, simulation)}
                isChosen={(isWhole && isUsable(metric)) || hasName(value, metric.name)}
                toggled={toggleMetric(value, metric, metrics.filter(isUsable))}
              />
            </li>
          ))}
        </ul>
      )}
    </li>
  );
}

/** The node's categories and their metrics. What it cannot count stays in sight, with the reason. */
export function MetricPicker(props: Props): VNode {
  return (
    <ul class="metric-picker" aria-label="Categories">
      {props.countable.categories.map((category) => (
        <Category key={category.name} {...props} category={category} />
      ))}
    </ul>
  );
}
