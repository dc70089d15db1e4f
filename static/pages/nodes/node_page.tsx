import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Node } from "../../api/nodes";
import { Button } from "../../components/button";
import { Badge } from "../../components/labels";
import { Facts, Panel } from "../../components/panel";
import { Empty, Loaded } from "../../components/states";
import { useLogin } from "../../hooks/contexts";
import { useNodes, useServerVersion } from "../../hooks/use_nodes";
import { navigate, useTitle } from "../../hooks/use_route";
import { joinFacts } from "../../logic/format";
import {
  abilitiesOf,
  lastSeenText,
  limitFacts,
  NODE_STATES,
  nodeObstacle,
  queueText,
} from "../../logic/nodes";
import { href, LOCAL_NODE } from "../../logic/route";
import { machineFacts } from "../../logic/summary_facts";
import { ChangeDialog, type Intent, NodeMenu } from "./node_actions";
import { NodeChecks } from "./node_checks";
import { Version } from "./node_row";

/** Stands in for the checks, which only a node that is online can make. */
function Absence({ node }: { node: Node }): VNode {
  if (node.state === "offline") {
    return (
      <Empty title="This node is offline">
        Runs that are queued for it wait until it is back. On the machine, see{" "}
        <code>systemctl status perfboard-agent</code>, or start <code>perfboard agent</code> again.
      </Empty>
    );
  }
  const isRevoked = node.state === "revoked";
  return (
    <Empty title={isRevoked ? "This node was revoked" : "No machine has joined as this node yet"}>
      {isRevoked && "Its agent is shut out, and its runs can still be read. "}
      An admin gets a new join command with Manage, Join again.
    </Empty>
  );
}

function Main({ node }: { node: Node }): VNode {
  const isViewer = useLogin().user.role === "viewer";
  if (node.state === "online" && !isViewer) return <NodeChecks node={node} />;
  return (
    <div class="card">
      {node.state === "online" ? (
        <Empty title="Only members and admins see a node's checks">
          They tell what a user's OS account can measure.
        </Empty>
      ) : (
        <Absence node={node} />
      )}
    </div>
  );
}

function Details({ node }: { node: Node }): VNode {
  const serverVersion = useServerVersion();
  return (
    <div class="stack">
      <Panel title="Machine">
        <Facts facts={machineFacts(node.machine)} />
      </Panel>
      <Panel title="Agent" aside={<Version node={node} server={serverVersion} />}>
        <Facts
          facts={[
            ["Runs as", joinFacts(node.agent_account, node.is_built_in && "built into the server")],
            ["Can sample", joinFacts(...abilitiesOf(node))],
            ["Queue", queueText(node) || "Empty"],
          ]}
        />
      </Panel>
      <Panel title="What it allows">
        <Facts facts={limitFacts(node)} />
        {!node.is_built_in && (
          <p class="footnote">
            Only the machine can change these: in <code>/etc/perfboard/agent.conf</code> for the
            service, or else by the agent's flags.
          </p>
        )}
      </Panel>
    </div>
  );
}

function NodeView({ node, onChanged }: { node: Node; onChanged: () => void }): VNode {
  const isAdmin = useLogin().user.role === "admin";
  const [intent, setIntent] = useState<Intent>();
  useTitle(node.name);
  return (
    <div class="stack nodes">
      <header class="page-header">
        <div class="actions">
          <h1>
            <a class="muted" href={href("nodes")}>
              Nodes /
            </a>{" "}
            {node.name}
          </h1>
          <Badge {...NODE_STATES[node.state]} />
          <span class="muted">{lastSeenText(node)}</span>
        </div>
        <div class="actions">
          <Button label="Its tasks" href={href("tasks", { node: node.id })} />
          {isAdmin && node.state === "online" && node.limits?.allows_system !== false && (
            <Button
              label="System overview"
              title="Records how busy its CPUs, memory, disks and network are"
              href={href("tasks/new", { node: node.id, analysis: "system" })}
            />
          )}
          {nodeObstacle(node) === null && (
            <Button
              icon="play"
              label="Start a task here"
              href={href("tasks/new", { node: node.id })}
            />
          )}
          {isAdmin && <NodeMenu node={node} onChoose={setIntent} />}
          {intent && (
            <ChangeDialog
              {...intent}
              onClose={() => setIntent(undefined)}
              onChanged={onChanged}
              onDeleted={() => navigate(href("nodes"), { replace: true })}
            />
          )}
        </div>
      </header>
      <div class="node-columns">
        <Main node={node} />
        {node.machine && <Details node={node} />}
      </div>
    </div>
  );
}

export function NodePage({ id }: { id: string }): VNode {
  const list = useNodes();
  const isWanted = (node: Node): boolean =>
    id === LOCAL_NODE ? node.is_built_in : String(node.id) === id;
  return (
    <Loaded resource={list}>
      {({ nodes }) => {
        const node = nodes.find(isWanted);
        if (node) return <NodeView node={node} onChanged={list.reload} />;
        const all = <Button label="See all nodes" href={href("nodes")} />;
        return <Empty title="There is no such node" actions={all} />;
      }}
    </Loaded>
  );
}
