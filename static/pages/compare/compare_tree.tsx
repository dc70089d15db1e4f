import type { VNode } from "preact";
import { byChange } from "../../logic/call_tree";
import { NoStacks } from "../trees/no_stacks";
import { compareSubject } from "../trees/subject";
import { TreeView } from "../trees/tree_view";
import type { CompareViewProps } from "./view";

/** Both runs' call trees in one, by largest change. */
export function CompareTree(view: CompareViewProps): VNode {
  return <TreeView subject={compareSubject(view)} weigh={byChange} empty={<NoStacks />} />;
}
