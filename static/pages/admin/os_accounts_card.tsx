import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ManagedUser, NodeAccount } from "../../api/accounts";
import type { Node, NodeList } from "../../api/nodes";
import { ActionsHeading } from "../../components/actions_heading";
import { Button } from "../../components/button";
import { Field } from "../../components/field";
import { FormDialog, type FormValues } from "../../components/form_dialog";
import { Tag } from "../../components/labels";
import { Select } from "../../components/select";
import { Loaded } from "../../components/states";
import { useLogin } from "../../hooks/contexts";
import { useResource } from "../../hooks/use_resource";
import { accountCaution, sortNodes } from "../../logic/nodes";
import { NameField } from "../account/fields";
import { ListCard } from "../account/list_card";

const NO_ACCOUNT: NodeAccount = { node: null, os_account: null, service_accounts: [] };

interface DialogProps {
  title: string;
  account: NodeAccount;
  /** For a new exception: the nodes to choose from. */
  nodes?: Node[];
  save: (entry: object) => Promise<void>;
  onClose: () => void;
}

function AccountDialog({ title, account, nodes, save, onClose }: DialogProps): VNode {
  const [node, setNode] = useState(nodes?.[0]?.id ?? account.node?.id ?? null);
  const initial: FormValues = {
    os_account: account.os_account ?? "",
    service_accounts: account.service_accounts.join(", "),
  };
  // What was not edited is not sent, so it cannot undo what another admin has changed meanwhile.
  const submit = async (values: FormValues): Promise<void> => {
    const names = Object.keys(initial).filter((name) => nodes || values[name] !== initial[name]);
    if (names.length === 0) return onClose();
    await save({ node, ...Object.fromEntries(names.map((name) => [name, values[name]])) });
  };
  return (
    <FormDialog title={title} action="Save" onSubmit={submit} onClose={onClose}>
      {(problem) => (
        <>
          {nodes && (
            <Field name="node" label="Node" problem={problem}>
              {(control) => (
                <Select
                  {...control}
                  choices={nodes.map(({ id, name }) => ({ value: String(id), label: name }))}
                  value={String(node)}
                  onChoose={(value) => setNode(Number(value))}
                />
              )}
            </Field>
          )}
          <NameField
            name="os_account"
            label="OS account"
            help="Their programs run as this account. Without one they cannot start any."
            initial={initial.os_account}
            problem={problem}
          />
          <NameField
            name="service_accounts"
            label="Service accounts"
            help="Whose processes they may also attach to, such as www-data, postgres. Every user can read what is recorded."
            initial={initial.service_accounts}
            problem={problem}
          />
        </>
      )}
    </FormDialog>
  );
}

interface Row {
  label: string;
  account: NodeAccount;
  /** Undefined for the default. */
  node?: Node;
}

/** The built-in node, each joined node that has an entry, and then the default. */
function rowsOf(user: ManagedUser, nodes: Node[]): Row[] {
  const entryOf = (id?: number): NodeAccount | undefined =>
    user.accounts.find(({ node }) => node?.id === id);
  const own = sortNodes(nodes)
    .filter((node) => node.is_built_in || entryOf(node.id))
    .map((node) => ({
      label: node.name,
      node,
      account: entryOf(node.id) ?? { ...NO_ACCOUNT, node },
    }));
  const hasException = own.some(({ node }) => !node.is_built_in);
  const label = hasException ? "All other joined nodes" : "All joined nodes";
  return [...own, { label, account: entryOf() ?? NO_ACCOUNT }];
}

interface RowProps {
  row: Row;
  onEdit: () => void;
  onRemove: () => void;
}

function AccountRow({ row: { label, account, node }, onEdit, onRemove }: RowProps): VNode {
  const none = <span class="muted">None</span>;
  const granted = account.service_accounts.join(", ");
  const caution = node && accountCaution({ ...node, account: account.os_account });
  return (
    <tr>
      <td title={label}>
        {label} {node?.is_built_in && <Tag text="built in" />}
      </td>
      <td>
        {account.os_account ? <code>{account.os_account}</code> : none}{" "}
        {account.os_account === "root" && <Tag text="has the whole machine" />}{" "}
        {caution && <Tag text="may be refused" title={caution} />}
      </td>
      <td class="from-small" title={granted}>
        {granted ? <code>{granted}</code> : none}
      </td>
      <td class="col-actions">
        <div class="actions">
          {node && !node.is_built_in && (
            <Button
              look="icon"
              icon="trash"
              label={`Use the default on ${label}`}
              onClick={onRemove}
            />
          )}
          <Button look="icon" icon="edit" label={`Edit ${label}`} onClick={onEdit} />
        </div>
      </td>
    </tr>
  );
}

interface Props {
  user: ManagedUser;
  onChanged: () => void;
}

export function OsAccountsCard({ user, onChanged }: Props): VNode {
  const { api } = useLogin();
  const list = useResource<NodeList>("nodes");
  const [open, setOpen] = useState<{ step: "edit" | "add" | "remove"; row: Row }>();
  const nodes = list.data?.nodes ?? [];
  const rows = rowsOf(user, nodes);
  const others = sortNodes(nodes).filter((node) => !rows.some((row) => row.node === node));

  const onClose = (): void => setOpen(undefined);
  const save = async (entry: object): Promise<void> => {
    await api(`users/${user.id}`, { method: "PATCH", body: { accounts: [entry] } });
    onClose();
    onChanged();
  };
  const add = (): void => setOpen({ step: "add", row: rows.at(-1) as Row });
  return (
    <ListCard
      title="OS accounts"
      actions={others.length > 0 && <Button icon="plus" label="Set for one node" onClick={add} />}
    >
      <Loaded resource={list}>
        {() => (
          <table class="list">
            <thead>
              <tr>
                <th>Node</th>
                <th>Programs run as</th>
                <th class="from-small">May also attach to</th>
                <ActionsHeading />
              </tr>
            </thead>
            <tbody>
              {rows.map((row) => (
                <AccountRow
                  key={row.node?.id ?? 0}
                  row={row}
                  onEdit={() => setOpen({ step: "edit", row })}
                  onRemove={() => setOpen({ step: "remove", row })}
                />
              ))}
            </tbody>
          </table>
        )}
      </Loaded>
      {open && open.step !== "remove" && (
        <AccountDialog
          title={`${user.name} on ${open.step === "add" ? "one node" : (open.row.node?.name ?? "joined nodes")}`}
          account={open.row.account}
          nodes={open.step === "add" ? others : undefined}
          save={save}
          onClose={onClose}
        />
      )}
      {open?.step === "remove" && (
        <FormDialog
          title={`Use the default on ${open.row.label}?`}
          action="Use the default"
          onSubmit={() => save({ node: open.row.node?.id, remove: true })}
          onClose={onClose}
        >
          There, {user.name} will have the same accounts as on all other joined nodes.
        </FormDialog>
      )}
    </ListCard>
  );
}
