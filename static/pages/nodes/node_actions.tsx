// What an admin can do to a node, and the dialog for each.
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Node } from "../../api/nodes";
import { Button } from "../../components/button";
import { Dialog } from "../../components/dialog";
import { Menu } from "../../components/menu";
import { ProblemNotice } from "../../components/notice";
import { useLogin } from "../../hooks/contexts";
import { useAction } from "../../hooks/use_action";
import { isJoined, queueText } from "../../logic/nodes";
import { JoinDialog } from "./join_dialog";
import { NameForm } from "./name_form";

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

interface Props {
  node: Node;
  onChanged: () => void;
  onDeleted: () => void;
}

export function NodeActions({ node, onChanged, onDeleted }: Props): VNode | null {
  const { api, user } = useLogin();
  const [change, setChange] = useState<Change>();
  if (user.role !== "admin") return null;

  const path = `nodes/${node.id}`;
  const close = (): void => setChange(undefined);
  const finish = async (request: Promise<unknown>, then: () => void): Promise<void> => {
    await request;
    close();
    then();
  };
  const shared = { node, onClose: close };
  const items = changesFor(node).map((each) => ({
    label: `${each}…`,
    choose: () => setChange(each),
  }));
  const label = (
    <>
      Manage<span class="for-readers"> {node.name}</span>
    </>
  );
  return (
    <>
      <Menu look="quiet" label={label} items={items} />
      {change === "Rename" && (
        <NameForm
          title={`Rename “${node.name}”`}
          action="Rename"
          help="Its tasks and runs follow. Scripts that name the node need the new name."
          initial={node.name}
          onSubmit={(name) => finish(api(path, { method: "PATCH", body: { name } }), onChanged)}
          onClose={close}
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
