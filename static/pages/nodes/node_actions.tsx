// What an admin can do to a node, and the dialog for each.
import type { ComponentChildren, VNode } from "preact";
import type { Node } from "../../api/nodes";
import { Button } from "../../components/button";
import { Dialog } from "../../components/dialog";
import { Menu } from "../../components/menu";
import { NameDialog } from "../../components/name_dialog";
import { ProblemNotice } from "../../components/notice";
import { useLogin } from "../../hooks/contexts";
import { useAction } from "../../hooks/use_action";
import { isJoined, queueText } from "../../logic/nodes";
import { JoinDialog } from "./join_dialog";

type Change = "Rename" | "Join again" | "Revoke" | "Delete";

interface ConfirmProps {
  node: Node;
  change: Change;
  children: ComponentChildren;
  onConfirm: () => Promise<void>;
  onClose: () => void;
}

function Confirm({ node, change, children, onConfirm, onClose }: ConfirmProps): VNode {
  const { isBusy, problem, perform } = useAction();
  const confirm = (
    <Button look="danger" label={change} disabled={isBusy} onClick={() => perform(onConfirm)} />
  );
  return (
    <Dialog title={`${change} “${node.name}”?`} confirm={confirm} onClose={onClose}>
      <div class="stack">
        <p>{children}</p>
        {problem && <ProblemNotice tone="danger" problem={problem} />}
      </div>
    </Dialog>
  );
}

function changesFor(node: Node): Change[] {
  if (node.is_built_in) return ["Rename"];
  return ["Rename", "Join again", ...(isJoined(node) ? (["Revoke"] as const) : []), "Delete"];
}

/** A change that an admin has asked for, and has yet to confirm. */
export interface Intent {
  node: Node;
  change: Change;
}

export function NodeMenu({
  node,
  onChoose,
}: {
  node: Node;
  onChoose: (intent: Intent) => void;
}): VNode {
  const items = changesFor(node).map((change) => ({
    label: `${change}…`,
    choose: () => onChoose({ node, change }),
  }));
  const label = (
    <>
      Manage<span class="for-readers"> {node.name}</span>
    </>
  );
  return <Menu look="quiet" label={label} items={items} />;
}

interface Props extends Intent {
  onChanged: () => void;
  onDeleted: () => void;
  onClose: () => void;
}

/** It must stand outside a list's rows, which move and vanish as their nodes change. */
export function ChangeDialog({ node, change, onChanged, onDeleted, onClose }: Props): VNode {
  const { api } = useLogin();
  const path = `nodes/${node.id}`;
  const finish = async (request: Promise<unknown>, then: () => void): Promise<void> => {
    await request;
    onClose();
    then();
  };
  const shared = { node, onClose };
  return (
    <>
      {change === "Rename" && (
        <NameDialog
          title={`Rename “${node.name}”`}
          action="Rename"
          help="Its tasks and runs follow. Scripts that name the node need the new name."
          initial={node.name}
          onSubmit={(name) => finish(api(path, { method: "PATCH", body: { name } }), onChanged)}
          onClose={onClose}
        />
      )}
      {change === "Join again" && <JoinDialog {...shared} onChanged={onChanged} />}
      {change === "Revoke" && (
        <Confirm
          {...shared}
          change={change}
          onConfirm={() => finish(api(`${path}/revoke`, { method: "POST" }), onChanged)}
        >
          Its agent is shut out at once, until you join the node again. Its finished runs stay.{" "}
          {queueText(node) && <strong>Its other runs end now: {queueText(node)}.</strong>}
        </Confirm>
      )}
      {change === "Delete" && (
        <Confirm
          {...shared}
          change={change}
          onConfirm={() => finish(api(path, { method: "DELETE" }), onDeleted)}
        >
          The node and its users' OS accounts on it will be forgotten, and its agent shut out. A
          node that has runs cannot be deleted, only revoked.
        </Confirm>
      )}
    </>
  );
}
