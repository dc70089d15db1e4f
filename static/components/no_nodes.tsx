import type { VNode } from "preact";
import type { Node } from "../api/nodes";
import { useLogin } from "../hooks/contexts";
import { sentence } from "../logic/format";
import { byUse, isJoined, nodeObstacle } from "../logic/nodes";
import { href, nodeHref } from "../logic/route";
import { Button } from "./button";
import { Notice, Remedy } from "./notice";
import { Empty } from "./states";

const REASONS_LISTED = 3;

/** Stands in for whatever needs a machine to run on. */
export function NoNodes(): VNode {
  const isAdmin = useLogin().user.role === "admin";
  const add = (
    <Button look="primary" icon="plus" label="Add a node" href={href("nodes", { add: 1 })} />
  );
  return (
    <Empty title="There is no machine to run tasks on" actions={isAdmin && add}>
      This server runs nothing itself, and no node is joined to it.{" "}
      {isAdmin ? "Joining a machine takes one command there." : "Ask an admin to add one."}
    </Empty>
  );
}

/** Says why none of the nodes takes this user's tasks. */
export function NoUsableNode({ nodes }: { nodes: Node[] }): VNode {
  const isAdmin = useLogin().user.role === "admin";
  const joined = byUse(nodes).filter(isJoined);
  if (joined.length === 0) return <NoNodes />;
  return (
    <section class="stack barred-nodes">
      <h2>You cannot start tasks on any node just now</h2>
      {joined.slice(0, REASONS_LISTED).map((node) => (
        <Notice key={node.id} tone="warning">
          <a href={nodeHref(node.id)}>{node.name}</a>: {sentence(nodeObstacle(node) ?? "")}{" "}
          {node.state === "online" && <Remedy text={node.refusal?.remedy ?? null} />}
        </Notice>
      ))}
      <div class="actions">
        {isAdmin && joined.some(({ refusal }) => refusal) && (
          <Button look="primary" label="Set OS accounts" href={href("admin/users")} />
        )}
        <Button label="See all nodes" href={href("nodes")} />
      </div>
    </section>
  );
}
