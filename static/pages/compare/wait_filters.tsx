import type { VNode } from "preact";
import type { Comparison } from "../../api/comparison";
import { FilterChip } from "../../components/filter_chip";
import { IdleSwitch } from "../../components/idle_switch";
import { labelChips, regionChips } from "../../logic/chips";
import { wordingOf } from "../../logic/differences";
import type { Route } from "../../logic/route";

/** What a comparison leaves out: by a region, by labels, or as idle. */
export function WaitFilters({
  comparison,
  route,
}: {
  comparison: Comparison;
  route: Route;
}): VNode | null {
  const { idle, metric, scale } = comparison;
  const chips = [...regionChips(route.params.region), ...labelChips(route.params.labels)];
  const { value } = wordingOf(metric.unit, scale);
  const hasIdle = idle && (idle.included || idle.baseline + idle.candidate > 0);
  if (chips.length === 0 && !hasIdle) return null;
  return (
    <div class="wait-filters">
      {hasIdle && (
        <IdleSwitch route={route} amount={`${value(idle.baseline)} and ${value(idle.candidate)}`} />
      )}
      <ul class="chips" aria-label="Filters">
        {chips.map((chip) => (
          <FilterChip key={chip.kind + chip.text} chip={chip} route={route} />
        ))}
      </ul>
    </div>
  );
}
