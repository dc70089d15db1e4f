// The runs of one round, each on its node.
import type { VNode } from "preact";
import type { Run, Task } from "../../api/types";
import { Button } from "../../components/button";
import { Menu } from "../../components/menu";
import { NodeRunLink } from "../../components/node_runs";
import { navigate } from "../../hooks/use_route";
import { roundOf } from "../../logic/rounds";
import { compareHref, runHref } from "../../logic/route";
import { canCompare } from "../../logic/run_status";

/** More than these are compared through a menu. */
const BUTTONS = 2;

function CompareAcross({ run, others }: { run: Run; others: Run[] }): VNode {
  const link = (other: Run): string => compareHref(run.id, other.id);
  if (others.length > BUTTONS) {
    const items = others.map((other) => ({
      label: other.node?.name ?? "",
      choose: () => navigate(link(other)),
    }));
    return <Menu look="quiet" label="Compare with node" items={items} />;
  }
  return (
    <>
      {others.map((other) => (
        <Button
          key={other.id}
          look="quiet"
          icon="compare"
          label={`Compare with ${other.node?.name}`}
          href={link(other)}
        />
      ))}
    </>
  );
}

interface Props {
  run: Run;
  task: Task;
  /** The open tab. Its filters name one run's functions and threads, so they stay behind. */
  tab: string | undefined;
}

export function RoundBar({ run, task, tab }: Props): VNode | null {
  const round = roundOf(run, task);
  if (round.length < 2) return null;
  const others = round.filter((other) => other !== run && canCompare(other));
  return (
    <div class="round-bar">
      <nav aria-label="Nodes of this round">
        {round.map((each) => (
          <NodeRunLink
            key={each.id}
            run={each}
            href={runHref(each.id, tab)}
            isCurrent={each === run}
          />
        ))}
      </nav>
      {canCompare(run) && <CompareAcross run={run} others={others} />}
    </div>
  );
}
