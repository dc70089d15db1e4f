import type { VNode } from "preact";
import type { ManagedUser } from "../../api/accounts";
import { Facts } from "../../components/panel";
import { Loaded } from "../../components/states";
import { useLogin } from "../../hooks/contexts";
import { useResource } from "../../hooks/use_resource";
import { ROLE_HELP } from "../../logic/accounts";
import { capitalize, formatDate } from "../../logic/format";
import { href } from "../../logic/route";
import { SessionsCard, TokensCard } from "../account/credential_cards";
import { OsAccountsCard } from "./os_accounts_card";
import { UserActions } from "./user_actions";

export function UserBadge({ user }: { user: ManagedUser }): VNode {
  if (user.is_disabled) return <span class="badge tone-danger">Disabled</span>;
  if (!user.has_password) return <span class="badge tone-warning">No password</span>;
  return <span class="badge tone-good">Enabled</span>;
}

/** One user, as an admin sees them. */
export function UserPage({ id }: { id: number }): VNode {
  const login = useLogin();
  const resource = useResource<ManagedUser>(`users/${id}`);
  const onChanged = (): void => {
    resource.reload();
    if (id === login.user.id) login.refresh();
  };
  return (
    <Loaded resource={resource}>
      {(user) => (
        <>
          <section class="card panel user-card" aria-label="User">
            <header class="page-header">
              <div class="actions">
                <h2>{user.name}</h2>
                <UserBadge user={user} />
              </div>
              <UserActions user={user} onChanged={onChanged} />
            </header>
            <Facts
              facts={[
                ["Role", `${capitalize(user.role)}. ${ROLE_HELP[user.role]}`],
                ["Added", formatDate(user.created_at)],
                ["Last login", user.last_login_at ? formatDate(user.last_login_at) : "Never"],
              ]}
            />
            <div class="panel-aside">
              <a href={href("tasks", { owner: user.name })}>Their tasks</a>
              <a href={href("admin/audit", { user: user.name })}>What they did</a>
            </div>
          </section>
          <OsAccountsCard user={user} onChanged={onChanged} />
          <TokensCard userId={id} version={String(user.is_disabled)} />
          <SessionsCard userId={id} version={String(user.is_disabled)} />
        </>
      )}
    </Loaded>
  );
}
