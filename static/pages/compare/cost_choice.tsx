import type { VNode } from "preact";
import { Select } from "../../components/select";
import { navigate } from "../../hooks/use_route";
import type { Cost } from "../../logic/differences";
import { amend, type Route } from "../../logic/route";

const COSTS = [
  { value: "self", label: "Self: own code" },
  { value: "total", label: "Total: with callees" },
];

export function chosenCost({ params }: Route): Cost | undefined {
  return params.cost === "self" || params.cost === "total" ? params.cost : undefined;
}

export function CostChoice({ route, cost }: { route: Route; cost: Cost }): VNode {
  return (
    <Select
      aria-label="Cost"
      choices={COSTS}
      value={cost}
      onChoose={(value) => navigate(amend(route, { cost: value }))}
    />
  );
}
