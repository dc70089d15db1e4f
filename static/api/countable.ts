// What a node can count; see docs/openapi/events.yaml.

export interface Countability {
  name: string;
  meaning: string | null;
  available: boolean;
  /** Why not. */
  reason: string | null;
  can_simulate: boolean;
}

export interface CountableCategory extends Countability {
  label: string;
}

export interface CountableMetric extends Countability {
  category: string;
  label: string;
  unit: string;
  formula: string;
}

export interface Countable {
  has_pmu: boolean;
  simulation: { available: boolean; reason: string | null; remedy: string | null } | null;
  categories: CountableCategory[];
  metrics: CountableMetric[];
  events: Countability[];
}
