import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ManagedUser, NewLink } from "../../api/accounts";
import { Button } from "../../components/button";
import { Tag } from "../../components/labels";
import { SearchBox } from "../../components/search_box";
import { Empty, Loaded, NotFound } from "../../components/states";
import { useLogin } from "../../hooks/contexts";
import { useResource } from "../../hooks/use_resource";
import { accountsText } from "../../logic/accounts";
import { capitalize, formatDate } from "../../logic/format";
import { href, parseId, type Route } from "../../logic/route";
import { LinkDialog } from "./link_dialog";
import { LinksCard } from "./links_card";
import { AddUserDialog, InviteDialog } from "./new_user_dialogs";
import { UserBadge, UserPage } from "./user_page";

const POLL_MS = 10_000;

function UserRow({ user }: { user: ManagedUser }): VNode {
  const isYou = useLogin().user.id === user.id;
  const accounts = accountsText(user.accounts);
  const none = user.role === "viewer" ? "" : "None, so they cannot start tasks";
  return (
    <tr>
      <td title={user.name}>
        <a href={href(`admin/users/${user.id}`)}>{user.name}</a> {isYou && <Tag text="you" />}
      </td>
      <td>{capitalize(user.role)}</td>
      <td class="from-medium" title={accounts}>
        {accounts || <span class="muted">{none}</span>}
      </td>
      <td class="from-wide">{user.last_login_at ? formatDate(user.last_login_at) : "Never"}</td>
      <td class="col-state">
        <UserBadge user={user} />
      </td>
    </tr>
  );
}

function UserTable({ users, search }: { users: ManagedUser[]; search: string }): VNode {
  const words = search.toLowerCase().split(/\s+/);
  const shown = users.filter(({ name, role, accounts, is_disabled }) => {
    const text = `${name} ${role} ${accountsText(accounts)} ${is_disabled ? "disabled" : ""}`;
    return words.every((word) => text.toLowerCase().includes(word));
  });
  if (shown.length === 0) {
    return (
      <Empty title="No user matches">
        <a href={href("admin/users")}>Show all users</a>
      </Empty>
    );
  }
  return (
    <table class="list" aria-label="Users">
      <thead>
        <tr>
          <th class="col-user">User</th>
          <th class="col-role">Role</th>
          <th class="from-medium">OS accounts</th>
          <th class="col-when from-wide">Last login</th>
          <th class="col-state">State</th>
        </tr>
      </thead>
      <tbody>
        {shown.map((user) => (
          <UserRow key={user.id} user={user} />
        ))}
      </tbody>
    </table>
  );
}

function UserList({ route }: { route: Route }): VNode {
  const [dialog, setDialog] = useState<"invite" | "add" | NewLink | null>(null);
  const [changes, setChanges] = useState(0);
  const version = String(changes);
  const list = useResource<{ users: ManagedUser[] }>("users", { version, poll: () => POLL_MS });

  const onClose = (): void => setDialog(null);
  const onDone = (link: NewLink | null): void => {
    setDialog(link);
    setChanges(changes + 1);
  };
  return (
    <>
      <div class="card list-card">
        <div class="toolbar">
          <SearchBox label="Search users" route={route} />
          <div class="toolbar-end">
            <Button label="Add a user" onClick={() => setDialog("add")} />
            <Button look="primary" icon="link" label="Invite" onClick={() => setDialog("invite")} />
          </div>
        </div>
        <Loaded resource={list}>
          {({ users }) => <UserTable users={users} search={route.params.search ?? ""} />}
        </Loaded>
      </div>
      <LinksCard version={version} pollMs={POLL_MS} />
      {dialog === "invite" && <InviteDialog onDone={onDone} onClose={onClose} />}
      {dialog === "add" && <AddUserDialog onDone={onDone} onClose={onClose} />}
      {dialog && typeof dialog === "object" && <LinkDialog link={dialog} onClose={onClose} />}
    </>
  );
}

export function UsersTab({ route }: { route: Route }): VNode {
  const item = route.path[2];
  const id = parseId(item);
  if (item === undefined) return <UserList route={route} />;
  return id === null ? <NotFound /> : <UserPage key={id} id={id} />;
}
