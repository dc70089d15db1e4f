import type { VNode } from "preact";
import type { Node } from "../../api/nodes";
import type { Check, Doctor } from "../../api/types";
import { Button } from "../../components/button";
import { Badge } from "../../components/labels";
import { Command, ProblemNotice, Problems, Remedy } from "../../components/notice";
import { Panel } from "../../components/panel";
import { Loading } from "../../components/states";
import { useResource } from "../../hooks/use_resource";
import { capitalize, sentence } from "../../logic/format";
import { withQuery } from "../../logic/route";
import type { Status } from "../../logic/run_status";

const STATUSES: Record<Check["status"], Status> = {
  ok: { label: "OK", tone: "good" },
  limited: { label: "Limited", tone: "warning" },
  unavailable: { label: "Unavailable", tone: "neutral" },
};

function CheckRow({ check }: { check: Check }): VNode {
  return (
    <li>
      <strong>{capitalize(check.name)}</strong>
      <Badge {...STATUSES[check.status]} />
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

/** What the user can measure on a node that is online. */
export function NodeChecks({ node }: { node: Node }): VNode {
  const { data, error, reload } = useResource<Doctor>(withQuery("doctor", { node: node.id }), {
    version: JSON.stringify([node.account, node.limits]),
  });
  const aside = (
    <div class="actions">
      {data?.machine && data.account && `As ${data.account}`}
      <Button icon="again" label="Check again" onClick={reload} />
    </div>
  );
  return (
    <Panel title="What you can measure" aside={aside}>
      {error && <ProblemNotice tone="warning" problem={error.problem} />}
      {!data && !error && <Loading />}
      {data && !data.can_sample && <Problems problems={data.problems} tone="warning" />}
      <ul class="checks">
        {data?.checks.map((check) => (
          <CheckRow key={check.name} check={check} />
        ))}
      </ul>
    </Panel>
  );
}
