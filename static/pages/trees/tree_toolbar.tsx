import type { ComponentChildren, VNode } from "preact";
import { SourceTag } from "../../components/labels";
import { SearchBox } from "../../components/search_box";
import { Segments } from "../../components/segments";
import { navigate } from "../../hooks/use_route";
import type { Tree } from "../../logic/call_tree";
import { formatShare } from "../../logic/format";
import { amend } from "../../logic/route";
import { isInverted, type Subject } from "./subject";

function matchedText({ matched, top, wording }: Tree): string {
  if (!matched) return "";
  if (matched.every((cost) => cost === 0)) return "No function matches";
  const sides = matched.map((cost, side) => {
    return `${wording.value(cost)} (${formatShare(cost / (top.total[side] ?? 0))})`;
  });
  return `Matched ${sides.join(" → ")}`;
}

interface Props {
  subject: Subject;
  tree: Tree;
  /** Called when the search hands over to the graph or the tree. */
  onLeave: () => void;
  /** More controls. */
  children?: ComponentChildren;
}

/** The search and the direction, which flame graphs and call trees share. */
export function TreeToolbar({ subject, tree, onLeave, children }: Props): VNode {
  const { route } = subject;
  return (
    <div class="toolbar tree-toolbar">
      <SearchBox label="Search functions" route={route} onLeave={onLeave} />
      <Segments
        label="Direction"
        segments={[
          { value: "", label: "Top-down" },
          { value: "true", label: "Bottom-up" },
        ]}
        value={isInverted(subject) ? "true" : ""}
        onChoose={(inverted) => navigate(amend(route, { inverted, path: null }))}
      />
      {children}
      <span class="toolbar-end">
        <output class="matched" title="Stacks that hold a match, each counted once, zoomed or not">
          {matchedText(tree)}
        </output>
        <SourceTag metric={tree.metric} />
      </span>
    </div>
  );
}
