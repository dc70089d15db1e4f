import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Node } from "../../api/nodes";
import { Button } from "../../components/button";
import { NoNodes } from "../../components/no_nodes";
import { SearchBox } from "../../components/search_box";
import { Empty, Loaded } from "../../components/states";
import { useLogin } from "../../hooks/contexts";
import { useNodes, useServerVersion } from "../../hooks/use_nodes";
import { navigate, useTitle } from "../../hooks/use_route";
import { searchNodes, sortNodes, statesText } from "../../logic/nodes";
import { amend, href, type Route } from "../../logic/route";
import { JoinDialog } from "./join_dialog";
import { ChangeDialog, type Intent } from "./node_actions";
import { NodeRow } from "./node_row";

interface Props {
  nodes: Node[];
  route: Route;
  onManage: (intent: Intent) => void;
}

function NodeTable({ nodes, route, onManage }: Props): VNode {
  const { role } = useLogin().user;
  const serverVersion = useServerVersion();
  const found = searchNodes(sortNodes(nodes), route.params.search ?? "");
  return (
    <div class="card node-list">
      <div class="toolbar">
        <SearchBox label="Search nodes" route={route} />
        <span class="toolbar-end muted">{statesText(found)}</span>
      </div>
      {found.length === 0 ? (
        <Empty title="No node matches">
          The search covers names, states, machines, versions and your accounts.{" "}
          <a href={href("nodes")}>Show all nodes</a>
        </Empty>
      ) : (
        <table class="list" aria-label="Nodes">
          <thead>
            <tr>
              <th>Node</th>
              <th class="col-node-state">State</th>
              <th class="from-wide">Machine</th>
              <th class="col-abilities from-wide">Can sample</th>
              <th class="col-queue from-medium">Queue</th>
              {role !== "viewer" && <th class="col-access from-medium">You can launch</th>}
              {role === "admin" && (
                <th class="col-manage">
                  <span class="for-readers">Actions</span>
                </th>
              )}
            </tr>
          </thead>
          <tbody>
            {found.map((node) => (
              <NodeRow
                key={node.id}
                node={node}
                serverVersion={serverVersion}
                onManage={onManage}
              />
            ))}
          </tbody>
        </table>
      )}
    </div>
  );
}

export function NodesPage({ route }: { route: Route }): VNode {
  const isAdmin = useLogin().user.role === "admin";
  const list = useNodes();
  const [intent, setIntent] = useState<Intent>();
  useTitle("Nodes");
  const stopAdding = (): void => {
    list.reload();
    navigate(amend(route, { add: null }), { replace: true });
  };
  return (
    <div class="stack nodes">
      <header class="page-header">
        <div class="actions">
          <h1>Nodes</h1>
          <span class="muted">The machines that tasks run on.</span>
        </div>
        {isAdmin && list.data?.nodes.length !== 0 && (
          <Button icon="plus" label="Add a node" href={amend(route, { add: 1 })} />
        )}
      </header>
      <Loaded resource={list}>
        {({ nodes }) =>
          nodes.length > 0 ? (
            <NodeTable nodes={nodes} route={route} onManage={setIntent} />
          ) : (
            <NoNodes />
          )
        }
      </Loaded>
      {intent && (
        <ChangeDialog
          {...intent}
          onChanged={list.reload}
          onDeleted={list.reload}
          onClose={() => setIntent(undefined)}
        />
      )}
      {isAdmin && route.params.add && <JoinDialog onChanged={list.reload} onClose={stopAdding} />}
    </div>
  );
}
