import type { VNode } from "preact";
import type { NodeName } from "../api/nodes";
import type { Doctor } from "../api/types";
import { useResource } from "../hooks/use_resource";
import { nodeHref, withQuery } from "../logic/route";
import { Button } from "./button";
import { ProblemNotice, Problems } from "./notice";

interface Props {
  node: NodeName;
  onlyIfBlocked?: boolean;
}

/** What this user cannot measure on a node, with the command that mends it. */
export function DoctorNotices({ node, onlyIfBlocked }: Props): VNode | null {
  const { data, error, reload } = useResource<Doctor>(withQuery("doctor", { node: node.id }));
  if (error) return <ProblemNotice tone="warning" problem={error.problem} />;
  if (!data?.problems.length || (onlyIfBlocked && data.can_sample)) return null;
  return (
    <section class="stack doctor" aria-label="This machine">
      <h2>{data.can_sample ? `Limits of ${node.name}` : `${node.name} cannot profile yet`}</h2>
      <Problems problems={data.problems} tone={data.can_sample ? "info" : "danger"} />
      <div class="actions">
        {data.problems.some((problem) => problem.command) && (
          <Button icon="again" label="Check again" onClick={reload} />
        )}
        <a href={nodeHref(node.id)}>See all that this node can measure</a>
      </div>
    </section>
  );
}
