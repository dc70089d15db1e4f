import type { VNode } from "preact";
import type { Doctor } from "../api/types";
import { useResource } from "../hooks/use_resource";
import { LOCAL_NODE_HREF } from "../logic/route";
import { Button } from "./button";
import { ProblemNotice, Problems } from "./notice";

/** What this user cannot measure here, with the command that mends it. */
export function DoctorNotices({ onlyIfBlocked }: { onlyIfBlocked?: boolean }): VNode | null {
  const { data, error, reload } = useResource<Doctor>("doctor");
  if (error) return <ProblemNotice tone="warning" problem={error.problem} />;
  if (!data?.problems.length || (onlyIfBlocked && data.can_sample)) return null;
  return (
    <section class="stack doctor" aria-label="This machine">
      <h2>{data.can_sample ? "Limits of this machine" : "This machine cannot profile yet"}</h2>
      <Problems problems={data.problems} tone={data.can_sample ? "info" : "danger"} />
      <div class="actions">
        {data.problems.some((problem) => problem.command) && (
          <Button icon="again" label="Check again" onClick={reload} />
        )}
        <a href={LOCAL_NODE_HREF}>See all that this node can measure</a>
      </div>
    </section>
  );
}
