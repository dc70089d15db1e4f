// Which colour a frame takes. Colours are named here; the themes give them in flames.css.
import { changeOf, isBeyondNoise, type Tree, type TreeFunction, type TreeNode } from "./call_tree";
import type { Layout } from "./flame_layout";

const MODULE_COLOURS = 7;

/** The least change, as a part of the costlier side, for each deeper shade. */
export const CHANGE_STEPS = [0.02, 0.2, 0.5, 1];

export type ModuleColours = ReadonlyMap<string, string>;

/** The modules of user code that a graph shows, by the area that they cover. */
export function modulesOf(layout: Layout): string[] {
  const areas = new Map<string, number>();
  for (const { node, kind, width } of layout.flat()) {
    const module = node.callee?.kernel || kind === "omitted" ? null : node.callee?.module;
    if (module) areas.set(module, (areas.get(module) ?? 0) + width);
  }
  return [...areas].sort((a, b) => b[1] - a[1]).map(([module]) => module);
}

/**
 * Gives the first modules a colour each. One that had a colour keeps it, so that a zoom or a
 * refresh does not repaint the graph.
 */
export function assignColours(modules: string[], before: ModuleColours): ModuleColours {
  const leading = modules.slice(0, MODULE_COLOURS);
  const colours = new Map(before);
  const palette = Array.from({ length: MODULE_COLOURS }, (_, index) => `module-${index}`);
  for (const module of leading.filter((name) => !colours.has(name))) {
    const unused = palette.find((colour) => ![...colours.values()].includes(colour));
    const [loser, taken] = [...colours].reverse().find(([name]) => !leading.includes(name)) ?? [];
    if (!unused && loser) colours.delete(loser);
    colours.set(module, unused ?? taken ?? "other");
  }
  return colours;
}

export function moduleColour(callee: TreeFunction | null, colours: ModuleColours): string {
  return callee?.kernel ? "kernel" : (colours.get(callee?.module ?? "") ?? "other");
}

/** A change of self is held against the total too, so that a trifle stays pale in a wide frame. */
export function changeColour(tree: Tree, node: TreeNode, cost: "self" | "total"): string {
  if (!isBeyondNoise(tree, node[cost])) return "other";
  const change = changeOf(node[cost]) / Math.max(...node.total);
  const shade = CHANGE_STEPS.filter((step) => Math.abs(change) >= step).length;
  return shade === 0 ? "other" : `${change < 0 ? "better" : "worse"}-${shade}`;
}
