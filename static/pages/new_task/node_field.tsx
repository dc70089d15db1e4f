import type { VNode } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Node } from "../../api/nodes";
import type { Problem } from "../../api/types";
import { Button } from "../../components/button";
import { Remedy } from "../../components/notice";
import type { NodeChoice } from "../../hooks/use_node_choice";
import { joinFacts, sentence } from "../../logic/format";
import {
  accountCaution,
  machineSize,
  nodeNames,
  nodeObstacle,
  queueText,
  searchNodes,
} from "../../logic/nodes";

/** More than these scroll, and get a search. */
const NODES_IN_SIGHT = 6;

interface OptionProps {
  node: Node;
  isChosen: boolean;
  onToggle: () => void;
}

function NodeOption({ node, isChosen, onToggle }: OptionProps): VNode {
  const id = useId();
  const obstacle = nodeObstacle(node);
  const caution = node.can_sample === false ? "Cannot sample yet" : accountCaution(node);
  const facts = joinFacts(machineSize(node.machine), `as ${node.account}`, queueText(node));
  return (
    <label class={obstacle ? "is-barred" : undefined}>
      <input
        type="checkbox"
        aria-label={node.name}
        aria-describedby={id}
        checked={isChosen}
        disabled={obstacle !== null && !isChosen}
        onChange={onToggle}
      />
      <strong title={node.name}>{node.name}</strong>
      <span id={id} title={joinFacts(obstacle ?? facts, node.refusal?.remedy)}>
        {obstacle ?? (caution ? <span class="node-caution">{caution}</span> : facts)}
      </span>
    </label>
  );
}

function Remark({ chosen, problem }: { chosen: Node[]; problem: Problem | undefined }): VNode {
  if (problem) {
    return (
      <p class="field-error" role="alert">
        {sentence(problem.message)} <Remedy text={problem.remedy} />
      </p>
    );
  }
  return (
    <p class="field-help">
      {chosen.length > 1
        ? `One run each on ${nodeNames(chosen)}. Paths must exist on all of them.`
        : "Tick several to run the task on each, and compare them."}
    </p>
  );
}

interface Props {
  choice: NodeChoice;
  /** A problem with the choice. */
  problem: Problem | undefined;
  onChoose: (ids: number[]) => void;
}

/** The form's row for where a task runs. */
export function NodeField({ choice: { offered, chosen }, problem, onChoose }: Props): VNode {
  const id = useId();
  const [search, setSearch] = useState("");
  const list = useRef<HTMLDivElement>(null);
  const ids = chosen.map((node) => node.id);
  const found = searchNodes(offered, search);
  const unticked = found.filter((node) => !nodeObstacle(node) && !ids.includes(node.id));
  const toggle = (node: Node): void =>
    onChoose(ids.includes(node.id) ? ids.filter((other) => other !== node.id) : [...ids, node.id]);

  useLayoutEffect(() => {
    const first = list.current?.querySelector<HTMLElement>("label:has(:checked)");
    list.current?.scrollTo({ top: first?.offsetTop });
  }, []);

  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset's legend cannot be a grid's cell.
    <div class="field node-field" role="group" aria-labelledby={id}>
      <span id={id}>Nodes</span>
      <div>
        {offered.length > NODES_IN_SIGHT && (
          <div class="actions">
            <input
              type="search"
              aria-label="Search nodes"
              placeholder="Search nodes"
              value={search}
              onInput={(event) => setSearch(event.currentTarget.value)}
              onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
            />
            <Button
              label={search.trim() ? "Tick these" : "Tick all"}
              onClick={() => onChoose([...ids, ...unticked.map((node) => node.id)])}
            />
            <Button label="Clear" onClick={() => onChoose([])} />
            <span class="muted">
              {ids.length} of {offered.length} ticked
            </span>
          </div>
        )}
        <div ref={list} class="node-options" aria-invalid={Boolean(problem)} tabIndex={-1}>
          {found.map((node) => (
            <NodeOption
              key={node.id}
              node={node}
              isChosen={ids.includes(node.id)}
              onToggle={() => toggle(node)}
            />
          ))}
          {found.length === 0 && <p class="muted">No node matches.</p>}
        </div>
        <Remark chosen={chosen} problem={problem} />
      </div>
    </div>
  );
}
