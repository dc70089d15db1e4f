import type { VNode } from "preact";
import type { Node } from "../../api/nodes";
import { Badge } from "../../components/labels";
import { useLogin } from "../../hooks/contexts";
import { joinFacts, UNKNOWN } from "../../logic/format";
import {
  abilitiesOf,
  accountCaution,
  isJoined,
  lastSeenText,
  machineSize,
  NODE_STATES,
  queueText,
} from "../../logic/nodes";
import { href, nodeHref } from "../../logic/route";
import { type Intent, NodeMenu } from "./node_actions";

/** An agent's version, flagged if it is not the server's. */
export function Version({ node, server }: { node: Node; server: string | undefined }): VNode {
  if (!node.version || !server || node.version === server) return <>{node.version}</>;
  return (
    <span class="node-caution" title="Install the same version on both.">
      {node.version}, but the server has {server}
    </span>
  );
}

function Queue({ node }: { node: Node }): VNode {
  const text = queueText(node);
  if (text) return <a href={href("tasks", { node: node.id })}>{text}</a>;
  return <span class="muted">{node.state === "online" ? "Idle" : UNKNOWN}</span>;
}

/** Whether the user can start tasks there, and as whom. */
function Access({ node }: { node: Node }): VNode {
  const { account, refusal } = node;
  if (!isJoined(node)) {
    return <span class="muted">{UNKNOWN}</span>;
  }
  if (account && !refusal) {
    const caution = accountCaution(node);
    return (
      <span title={caution ?? account}>
        As <code>{account}</code>
        <div class="node-detail node-caution">{caution}</div>
      </span>
    );
  }
  return (
    <span class="muted two-lines" title={joinFacts(refusal?.message, refusal?.remedy)}>
      No: {refusal?.message}
    </span>
  );
}

interface Props {
  node: Node;
  serverVersion: string | undefined;
  onManage: (intent: Intent) => void;
}

export function NodeRow({ node, serverVersion, onManage }: Props): VNode {
  const { role } = useLogin().user;
  const { machine } = node;
  const [ability, ...extras] = abilitiesOf(node);
  return (
    <tr>
      <td>
        <div class="task-name">
          <a href={nodeHref(node.id)} title={node.name}>
            {node.name}
          </a>
        </div>
        <div class="node-detail">
          {node.is_built_in ? "Built in" : <Version node={node} server={serverVersion} />}
        </div>
      </td>
      <td class="col-node-state">
        <Badge {...NODE_STATES[node.state]} />
        <div class="node-detail">{lastSeenText(node)}</div>
      </td>
      <td class="from-wide" title={joinFacts(machine?.hostname, machine?.cpu_model, machine?.os)}>
        {machine?.cpu_model}
        <div class="node-detail">{machineSize(machine)}</div>
      </td>
      <td class="col-abilities from-wide">
        <span class={node.can_sample ? undefined : "node-caution"}>{ability}</span>
        <div class="node-detail">{joinFacts(...extras)}</div>
      </td>
      <td class="col-queue from-medium">
        <Queue node={node} />
      </td>
      {role !== "viewer" && (
        <td class="col-access from-medium">
          <Access node={node} />
        </td>
      )}
      {role === "admin" && (
        <td class="col-manage">
          <NodeMenu node={node} onChoose={onManage} />
        </td>
      )}
    </tr>
  );
}
