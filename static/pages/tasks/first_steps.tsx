import type { VNode } from "preact";
import type { Node } from "../../api/nodes";
import { Button } from "../../components/button";
import { DoctorNotices } from "../../components/doctor_notices";
import { NoUsableNode } from "../../components/no_nodes";
import { NodeSelect } from "../../components/node_select";
import { Notice, ProblemNotice } from "../../components/notice";
import { Loaded } from "../../components/states";
import { useLogin } from "../../hooks/contexts";
import { useAction } from "../../hooks/use_action";
import { EXAMPLE_PAIRS, useExamples } from "../../hooks/use_examples";
import { useNodeChoice } from "../../hooks/use_node_choice";
import { useNodes } from "../../hooks/use_nodes";
import { nodeObstacle } from "../../logic/nodes";
import { href } from "../../logic/route";
import { launchObstacle } from "../../logic/task_form";

function Starts({ nodes }: { nodes: Node[] }): VNode {
  const { isBusy, problem, perform } = useAction();
  const { offered, shown, choose } = useNodeChoice(nodes);
  const node = shown ?? offered[0];
  const runExamples = useExamples(node?.id);

  return (
    <>
      <NodeSelect label="Run on" nodes={offered} value={node?.id} onChoose={(id) => choose([id])} />
      <div class="pair">
        <section class="card">
          <h2>See it work</h2>
          <p>
            Two small programs add up the same large matrix, one by columns and one by rows. Profile
            both and see what the order costs.
          </p>
          <Button
            look="primary"
            icon="play"
            label="Run the examples"
            disabled={isBusy}
            onClick={() => perform(() => runExamples("cache"))}
          />
        </section>
        <section class="card">
          <h2>Profile your own program</h2>
          <p>
            All it takes is the program's path on {node?.name}. Build it with <code>-g</code> to see
            the cost of each source line.
          </p>
          <Button icon="plus" label="Choose a program" href={href("tasks/new")} />
        </section>
      </div>
      <div class="actions">
        <span class="muted">More slow programs, before and after their cure:</span>
        {EXAMPLE_PAIRS.slice(1).map(({ pair, label }) => (
          <Button
            key={pair}
            icon="play"
            label={label}
            disabled={isBusy}
            onClick={() => perform(() => runExamples(pair))}
          />
        ))}
      </div>
      {problem && <ProblemNotice tone="danger" problem={problem} />}
      {node && <DoctorNotices node={node} onlyIfBlocked />}
    </>
  );
}

function StartsOnNodes(): VNode {
  return (
    <Loaded resource={useNodes()}>
      {({ nodes }) => {
        const usable = nodes.filter((node) => nodeObstacle(node) === null);
        return usable.length > 0 ? <Starts nodes={usable} /> : <NoUsableNode nodes={nodes} />;
      }}
    </Loaded>
  );
}

/** The dashboard before its first task. */
export function FirstSteps(): VNode {
  const obstacle = launchObstacle(useLogin().user);
  return (
    <div class="first-steps">
      <h1>No tasks yet</h1>
      <p class="muted">A task runs a program and shows where its time goes, down to the line.</p>
      {obstacle ? <Notice tone="info">{obstacle}</Notice> : <StartsOnNodes />}
    </div>
  );
}
