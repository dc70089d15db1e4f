import type { VNode } from "preact";
import type { Node, NodeList } from "../../api/nodes";
import { Loaded } from "../../components/states";
import { useResource } from "../../hooks/use_resource";
import { useTitle } from "../../hooks/use_route";
import { capitalize } from "../../logic/format";
import { href } from "../../logic/route";

export function NodeBadge({ node }: { node: Node }): VNode {
  const tone = node.state === "online" ? "good" : "warning";
  return <span class={`badge tone-${tone}`}>{capitalize(node.state)}</span>;
}

function NodeRow({ node }: { node: Node }): VNode {
  return (
    <tr>
      <td>
        <div class="task-name">
          <a href={href(`nodes/${node.id}`)}>{node.name}</a>
        </div>
      </td>
      <td class="col-state">
        <NodeBadge node={node} />
      </td>
    </tr>
  );
}

export function NodesPage(): VNode {
  const list = useResource<NodeList>("nodes");
  useTitle("Nodes");
  return (
    <div class="stack nodes">
      <header class="page-header">
        <h1>Nodes</h1>
        <span class="muted">
          The machines that tasks run on. Open one to see what it can measure.
        </span>
      </header>
      <Loaded resource={list}>
        {({ nodes }) => (
          <div class="card">
            <table class="list" aria-label="Nodes">
              <thead>
                <tr>
                  <th>Node</th>
                  <th class="col-state">State</th>
                </tr>
              </thead>
              <tbody>
                {nodes.map((node) => (
                  <NodeRow key={node.id} node={node} />
                ))}
              </tbody>
            </table>
          </div>
        )}
      </Loaded>
    </div>
  );
}
