import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { NodeList } from "../../api/nodes";
import type { Session } from "../../api/types";
import { Button } from "../../components/button";
import { Field } from "../../components/field";
import { FormDialog, type FormValues } from "../../components/form_dialog";
import { Notice } from "../../components/notice";
import { Facts, Panel } from "../../components/panel";
import { useLogin } from "../../hooks/contexts";
import { rememberDevice } from "../../hooks/device_key";
import { useResource } from "../../hooks/use_resource";
import { useTitle } from "../../hooks/use_route";
import { ROLE_HELP } from "../../logic/accounts";
import { capitalize } from "../../logic/format";
import { accountsOn, isJoined, nodeNames } from "../../logic/nodes";
import { href } from "../../logic/route";
import { SessionsCard, TokensCard } from "./credential_cards";
import { NewPasswordFields, newPassword } from "./fields";

function PasswordDialog({ onDone, onClose }: { onDone: () => void; onClose: () => void }): VNode {
  const { api, user } = useLogin();
  const change = async (values: FormValues): Promise<void> => {
    const body = { current_password: values.current_password, password: newPassword(values) };
    rememberDevice(await api<Session>("password", { method: "POST", body }));
    onDone();
    onClose();
  };
  return (
    <FormDialog title="Change your password" action="Change" onSubmit={change} onClose={onClose}>
      {(problem) => (
        <>
          <Field name="current_password" label="Current password" problem={problem}>
            {(control) => (
              <input {...control} required type="password" autocomplete="current-password" />
            )}
          </Field>
          <NewPasswordFields label="New password" problem={problem} />
          {/* It tells a password manager whose password this is. */}
          <input hidden readOnly autocomplete="username" value={user.name} />
        </>
      )}
    </FormDialog>
  );
}

function useAccountsText(): string | null {
  const nodes = useResource<NodeList>("nodes").data?.nodes.filter(isJoined);
  if (!nodes) return null;
  const where = (name: string): string =>
    nodeNames(nodes.filter(({ account }) => account === name));
  const parts = accountsOn(nodes).map((name) => `${name} on ${where(name)}`);
  return parts.join("; ") || "None on any node. An admin can give you one.";
}

/** Everybody's own page. */
export function AccountPage(): VNode {
  const { user } = useLogin();
  const accounts = useAccountsText();
  const [isChanging, setChanging] = useState(false);
  const [changes, setChanges] = useState(0);
  useTitle("Your account");

  return (
    <div class="stack accounts">
      <header class="page-header">
        <h1>Your account</h1>
        <Button label="Change password" onClick={() => setChanging(true)} />
      </header>
      {changes > 0 && (
        <Notice tone="info" title="Your password is changed.">
          Your other sessions have ended. Your tokens still work.
        </Notice>
      )}
      <Panel
        title={user.name}
        aside={user.role === "admin" && <a href={href(`admin/users/${user.id}`)}>Edit</a>}
      >
        <Facts
          facts={[
            ["Role", `${capitalize(user.role)}. ${ROLE_HELP[user.role]}`],
            ["OS accounts", user.role === "viewer" ? null : accounts],
          ]}
        />
      </Panel>
      <TokensCard />
      <SessionsCard version={String(changes)} />
      {isChanging && (
        <PasswordDialog onDone={() => setChanges(changes + 1)} onClose={() => setChanging(false)} />
      )}
    </div>
  );
}
