import type { VNode } from "preact";
import type { Node, NodeList } from "../../api/nodes";
import type { Check, Doctor } from "../../api/types";
import { Button } from "../../components/button";
import { Command, Problems, Remedy } from "../../components/notice";
import { Facts, Panel } from "../../components/panel";
import { Empty, Loaded, NotFound } from "../../components/states";
import { useLogin } from "../../hooks/contexts";
import { useResource } from "../../hooks/use_resource";
import { useTitle } from "../../hooks/use_route";
import { capitalize, sentence } from "../../logic/format";
import { href, LOCAL_NODE } from "../../logic/route";
import type { Status } from "../../logic/run_status";
import { machineFacts } from "../../logic/summary_facts";
import { NodeBadge } from "./nodes_page";

const STATUSES: Record<Check["status"], Status> = {
  ok: { label: "OK", tone: "good" },
  limited: { label: "Limited", tone: "warning" },
  unavailable: { label: "Unavailable", tone: "neutral" },
};

function CheckRow({ check }: { check: Check }): VNode {
  const { label, tone } = STATUSES[check.status];
  return (
    <li>
      <strong>{capitalize(check.name)}</strong>
      <span class={`badge tone-${tone}`}>{label}</span>
      <div>
        {check.detail && <Remedy text={`${sentence(check.detail)} `} />}
        <span class="muted">
          <Remedy text={check.remedy} />
        </span>
        {check.command && <Command text={check.command} />}
      </div>
    </li>
  );
}

function Findings({ doctor }: { doctor: Doctor }): VNode {
  if (!doctor.machine) return <Problems problems={doctor.problems} tone="warning" />;
  return (
    <div class="node-columns">
      <Panel title="What you can measure" aside={doctor.account && `As ${doctor.account}`}>
        <ul class="checks">
          {doctor.checks.map((check) => (
            <CheckRow key={check.name} check={check} />
          ))}
        </ul>
      </Panel>
      <Panel title="Machine">
        <Facts facts={machineFacts(doctor.machine)} />
      </Panel>
    </div>
  );
}

function NodeView({ node }: { node: Node }): VNode {
  const isViewer = useLogin().user.role === "viewer";
  const doctor = useResource<Doctor>(isViewer ? null : "doctor");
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
          <NodeBadge node={node} />
        </div>
        {!isViewer && <Button icon="again" label="Check again" onClick={doctor.reload} />}
      </header>
      {isViewer ? (
        <Empty title="Only members and admins see a node's checks">
          They tell what a user's OS account can measure. Each run's summary describes its machine.
        </Empty>
      ) : (
        <Loaded resource={doctor}>{(data) => <Findings doctor={data} />}</Loaded>
      )}
    </div>
  );
}

export function NodePage({ id }: { id: string }): VNode {
  const list = useResource<NodeList>("nodes");
  return (
    <Loaded resource={list}>
      {({ nodes }) => {
        const node = id === LOCAL_NODE ? nodes[0] : nodes.find((one) => String(one.id) === id);
        return node ? <NodeView node={node} /> : <NotFound />;
      }}
    </Loaded>
  );
}
