import type { VNode } from "preact";
import type { Run } from "../../api/types";
import { Button } from "../../components/button";
import { NodeTag } from "../../components/node_runs";
import { useResource } from "../../hooks/use_resource";
import { compareHref } from "../../logic/route";
import { runTitle } from "../../logic/run_status";

/** A pick may be on another page of the list, so it is named here. */
function PickName({ id }: { id: number }): VNode {
  const { data, error } = useResource<Run>(`runs/${id}`);
  return (
    <>
      <span class="pick-name" title={data && runTitle(data)}>
        {data ? runTitle(data) : (error?.message ?? "…")}
      </span>
      {data && <NodeTag run={data} />}
    </>
  );
}

/** The runs picked so far. The older one is the baseline. */
export function PickBar({ picks, onClear }: { picks: number[]; onClear: () => void }): VNode {
  const [older, newer] = [...picks].sort((a, b) => a - b);
  const isReady = older !== undefined && newer !== undefined;
  return (
    <div class="toolbar-end pick-bar">
      {older === undefined ? <span class="muted">Pick two tasks</span> : <PickName id={older} />}
      {older !== undefined && <span class="muted">{isReady ? "and" : "and one more"}</span>}
      {isReady && <PickName id={newer} />}
      {older !== undefined && (
        <Button look="icon" icon="close" label="Clear the picks" onClick={onClear} />
      )}
      <Button
        look={isReady ? "primary" : "plain"}
        icon="compare"
        label="Compare"
        href={isReady ? compareHref(older, newer) : undefined}
        disabled={!isReady}
      />
    </div>
  );
}
