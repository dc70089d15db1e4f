import type { VNode } from "preact";
import type { RunOutline } from "../../api/types";
import { NodeRunLink } from "../../components/node_runs";
import { formatCount } from "../../logic/format";
import { byNode, byUrgency } from "../../logic/rounds";
import { runHref } from "../../logic/route";

const NODES_LISTED = 4;

/** Where a task last ran: one node's name, or a link to the run on each of several. */
export function TaskNodes({ round }: { round: RunOutline[] }): VNode {
  const name = round[0]?.node?.name;
  if (round.length < 2) return <span title={name}>{name}</span>;

  const sorted = round.length > NODES_LISTED ? byUrgency(byNode(round)) : byNode(round);
  const listed = round.length > NODES_LISTED ? sorted.slice(0, NODES_LISTED - 1) : sorted;
  const next = sorted[listed.length];
  return (
    <div class="node-runs">
      {listed.map((run) => (
        <NodeRunLink key={run.id} run={run} href={runHref(run.id)} />
      ))}
      {next && <a href={runHref(next.id)}>{formatCount(round.length - listed.length)} more</a>}
    </div>
  );
}
