import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import type { Node } from "../../api/nodes";
import { DoctorNotices } from "../../components/doctor_notices";
import { NoUsableNode } from "../../components/no_nodes";
import { Loaded } from "../../components/states";
import { type NodeChoice, useNodeChoice } from "../../hooks/use_node_choice";
import { useNodes } from "../../hooks/use_nodes";
import { nodeObstacle } from "../../logic/nodes";

interface Props {
  asked: number[] | undefined;
  children: (choice: NodeChoice) => VNode;
}

function Chosen({ nodes, asked, children }: Props & { nodes: Node[] }): VNode {
  const choice = useNodeChoice(nodes, asked);
  const { shown } = choice;
  return (
    <>
      {children(choice)}
      {shown && nodeObstacle(shown) === null && <DoctorNotices node={shown} />}
    </>
  );
}

/** Gives a form its choice of nodes, and puts the shown node's limits beside it. */
export function OnNodes(props: Props): VNode {
  // A form stays once it is shown: a node that drops out must not take what was typed.
  const isOpen = useRef(false);
  return (
    <Loaded resource={useNodes()}>
      {({ nodes }) => {
        isOpen.current ||= nodes.some((node) => nodeObstacle(node) === null);
        return isOpen.current ? (
          <Chosen {...props} nodes={nodes} />
        ) : (
          <NoUsableNode nodes={nodes} />
        );
      }}
    </Loaded>
  );
}
