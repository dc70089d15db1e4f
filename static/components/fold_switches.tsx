import type { VNode } from "preact";
import { navigate } from "../hooks/use_route";
import { useShortcut } from "../hooks/use_shortcut";
import { amend, isOn, type Route } from "../logic/route";

const FOLDS = [
  {
    name: "fold_libraries",
    label: "Fold libraries",
    hint: "Counts libraries and the kernel as part of your code that called them",
  },
  {
    name: "fold_inlined",
    label: "Fold inlined",
    hint: "Counts inlined functions as part of their callers",
  },
];

export function FoldSwitches({ route }: { route: Route }): VNode {
  const toggle = (name: string): void =>
    navigate(amend(route, { [name]: isOn(route.params[name]) ? null : "true" }));
  useShortcut("i", () => toggle("fold_inlined"));
  return (
    <>
      {FOLDS.map(({ name, label, hint }) => (
        <label
          key={name}
          class={isOn(route.params[name]) ? "filter-control is-on" : "filter-control"}
          title={hint}
        >
          <input type="checkbox" checked={isOn(route.params[name])} onChange={() => toggle(name)} />
          {label}
        </label>
      ))}
    </>
  );
}
