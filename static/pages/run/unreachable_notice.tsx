import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../../components/button";
import { Dialog } from "../../components/dialog";
import { Notice, ProblemNotice } from "../../components/notice";
import { useLogin } from "../../hooks/contexts";
import { useAction } from "../../hooks/use_action";
import { nodeHref } from "../../logic/route";
import { isActive } from "../../logic/run_status";
import type { ViewProps } from "./view";

function GiveUpDialog({
  run,
  task,
  onChanged,
  onClose,
}: ViewProps & { onClose: () => void }): VNode {
  const { api } = useLogin();
  const { isBusy, problem, perform } = useAction();
  const giveUp = async (): Promise<void> => {
    await api(`tasks/${task.id}/stop`, { method: "POST", body: { give_up: true } });
    onClose();
    onChanged();
  };
  const confirm = (
    <Button look="danger" label="Give up" disabled={isBusy} onClick={() => perform(giveUp)} />
  );
  return (
    <Dialog title={`Give up on ${run.node?.name}?`} confirm={confirm} onClose={onClose}>
      <div class="stack">
        <p>
          The run ends now with what has arrived, and the rest is lost. Its program is ended once
          the node is back.{" "}
          {task.latest_runs.some((other) => other.id !== run.id && isActive(other)) && (
            <strong>The task's runs on its other nodes are stopped too.</strong>
          )}
        </p>
        {problem && <ProblemNotice tone="danger" problem={problem} />}
      </div>
    </Dialog>
  );
}

/** Explains a run whose node went offline while it ran. */
export function UnreachableNotice(view: ViewProps): VNode {
  const { node, has_data, can_manage } = view.run;
  const [isAsking, setAsking] = useState(false);
  return (
    <Notice tone="warning" title={`${node?.name} has lost touch with the server.`}>
      If its agent is alive, it finishes the run and delivers all of it once it is back. A Stop also
      waits until then.{" "}
      {has_data ? "The results below are partial." : "Nothing has arrived so far."}
      <div class="actions">
        {can_manage && <Button label="Give up…" onClick={() => setAsking(true)} />}
        {node && <a href={nodeHref(node.id)}>See the node</a>}
      </div>
      {isAsking && <GiveUpDialog {...view} onClose={() => setAsking(false)} />}
    </Notice>
  );
}
