import type { VNode } from "preact";
import type { Trend } from "../../api/run_types";
import { Select } from "../../components/select";
import { navigate } from "../../hooks/use_route";
import { labelFilters, parseLabels, shortValue, withLabel } from "../../logic/labels";
import { amend, type Route } from "../../logic/route";

/** The same history, narrowed by one more label or, with a blank value, by one less. */
export function narrowedHref(route: Route, key: string, value: string): string {
  return amend(route, { label: withLabel(route.params.label, key, value), page: null });
}

export function LabelFilters({ trend, route }: { trend: Trend; route: Route }): VNode {
  const chosen = parseLabels(route.params.label);
  return (
    <span class="label-filters">
      {labelFilters(trend.labels, chosen).map(({ key, values }) => (
        <Select
          key={key}
          aria-label={`Label ${key}`}
          value={chosen.get(key) ?? ""}
          choices={[
            { value: "", label: `Any ${key}` },
            ...values.map(({ value }) => ({ value, label: `${key}: ${shortValue(value)}` })),
          ]}
          onChoose={(value) => navigate(narrowedHref(route, key, value))}
        />
      ))}
    </span>
  );
}
