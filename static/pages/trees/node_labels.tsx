import type { VNode } from "preact";
import { InlinedTag, Tag } from "../../components/labels";
import { loneSide, omittedCount, type TreeNode } from "../../logic/call_tree";
import { plural } from "../../logic/format";

export function nodeName(node: TreeNode): string {
  return node.callee?.function ?? "All";
}

export function omittedName(node: TreeNode, isInverted: boolean): string {
  const noun = isInverted ? "caller" : "callee";
  return plural(omittedCount(node), `more ${node.parent ? noun : "function"}`);
}

export function KernelTag(): VNode {
  return <Tag text="kernel" title="It runs in the kernel" />;
}

export function NodeTags({ node }: { node: TreeNode }): VNode {
  const side = loneSide(node.total);
  return (
    <>
      {node.inlined && <InlinedTag />}
      {node.callee?.kernel && <KernelTag />}
      {side && <Tag text={`${side} only`} title={`Only the ${side} has samples with this stack`} />}
    </>
  );
}
