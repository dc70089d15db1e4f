import type { VNode } from "preact";
import type { NodeList } from "../api/nodes";
import type { Task } from "../api/types";
import { useResource } from "../hooks/use_resource";
import { accountsOn, listNames } from "../logic/nodes";
import { startsProgram, targetOf } from "../logic/targets";
import { fieldText } from "../logic/task_form";
import { Button } from "./button";
import { Dialog } from "./dialog";
import { Facts } from "./panel";

interface Props {
  task: Task;
  onConfirm: () => void;
  onClose: () => void;
}

/** Shows an admin all that another user's task would do with the admin's rights. */
export function RunAgainDialog({ task, onConfirm, onClose }: Props): VNode {
  const nodes = useResource<NodeList>("nodes").data?.nodes ?? [];
  const accounts = accountsOn(nodes.filter(({ id }) => task.nodes.some((node) => node.id === id)));
  const account = listNames(accounts);
  const { spec, owner } = task;
  const { kind } = targetOf(spec);
  return (
    <Dialog
      title={`Run ${owner}'s task as yourself?`}
      confirm={
        <Button look="primary" label={`Run as ${account || "yourself"}`} onClick={onConfirm} />
      }
      onClose={onClose}
    >
      <p>
        {startsProgram(kind, spec) ? "Its program will run" : "It will find and sample processes"}{" "}
        under your OS account,{" "}
        {account && (
          <>
            <code>{account}</code>,{" "}
          </>
        )}
        with all of your rights. Go on only if you trust it.
      </p>
      <Facts
        facts={[
          [kind === "launch" ? "Command" : "Target", task.target],
          ["Nodes", task.nodes.map(({ name }) => name).join(", ")],
          ["Record while", fieldText(spec.while_command)],
          ["Working directory", fieldText(spec.working_dir)],
          ["Environment", fieldText(spec.environment)],
        ]}
      />
    </Dialog>
  );
}
