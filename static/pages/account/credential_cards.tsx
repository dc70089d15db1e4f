// A user's API tokens and sessions: one's own, or anyone's for an admin.
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Credential } from "../../api/accounts";
import { ActionsHeading } from "../../components/actions_heading";
import { Button } from "../../components/button";
import { Tag } from "../../components/labels";
import { Loaded } from "../../components/states";
import { type Resource, useResource } from "../../hooks/use_resource";
import { browserName } from "../../logic/accounts";
import { formatDate, UNKNOWN } from "../../logic/format";
import { ListCard } from "./list_card";
import { NewTokenDialog } from "./new_token_dialog";
import { RevokeButton } from "./revoke_button";

interface TableProps {
  heading: string;
  rows: Credential[];
  nameOf: (row: Credential) => string;
  action: (row: Credential) => ComponentChildren;
}

function CredentialTable({ heading, rows, nameOf, action }: TableProps): VNode {
  return (
    <table class="list">
      <thead>
        <tr>
          <th>{heading}</th>
          <th class="col-when from-wide">Created</th>
          <th class="col-when from-small">Last used</th>
          <th class="col-address from-medium">From</th>
          <th class="col-when from-medium">Expires</th>
          <ActionsHeading />
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row.id}>
            <td title={row.name ?? undefined}>
              {nameOf(row)} <span class="muted">#{row.id}</span>{" "}
              {row.is_current && <Tag text="this one" />}
            </td>
            <td class="from-wide">{formatDate(row.created_at)}</td>
            <td class="from-small">{row.last_used_at ? formatDate(row.last_used_at) : "Never"}</td>
            <td class="from-medium" title={row.last_address ?? undefined}>
              {row.last_address ?? UNKNOWN}
            </td>
            <td class="from-medium" title={formatDate(row.expires_at)}>
              {row.has_expired ? (
                <span class="badge tone-warning">Expired</span>
              ) : (
                formatDate(row.expires_at)
              )}
            </td>
            <td class="col-actions">
              <div class="actions">{action(row)}</div>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

interface Props {
  /** Without it, they are the caller's. */
  userId?: number;
  /** They are read again when this changes. */
  version?: string;
}

function useCredentials<T>(kind: string, { userId, version }: Props): Resource<T> {
  return useResource<T>(userId ? `users/${userId}/${kind}` : kind, { version });
}

export function TokensCard(props: Props): VNode {
  const list = useCredentials<{ tokens: Credential[] }>("tokens", props);
  const [isCreating, setCreating] = useState(false);
  const isOwn = !props.userId;

  const nameOf = (token: Credential): string => token.name ?? "Unnamed";
  const revoke = (token: Credential): VNode => (
    <RevokeButton
      verb={token.has_expired ? "Remove" : "Revoke"}
      what={`the token “${nameOf(token)}”`}
      path={`tokens/${token.id}`}
      onDone={list.reload}
    >
      {token.has_expired ? "It no longer works." : "Whatever uses it is shut out at once."}
    </RevokeButton>
  );
  const create = <Button icon="plus" label="New token" onClick={() => setCreating(true)} />;
  return (
    <ListCard title="API tokens" actions={isOwn && create}>
      <Loaded resource={list}>
        {({ tokens }) =>
          tokens.length > 0 ? (
            <CredentialTable heading="Name" rows={tokens} nameOf={nameOf} action={revoke} />
          ) : (
            <p class="muted">
              No tokens. {isOwn && "A token lets a script or a CI job act as you."}
            </p>
          )
        }
      </Loaded>
      {isCreating && <NewTokenDialog onCreated={list.reload} onClose={() => setCreating(false)} />}
    </ListCard>
  );
}

export function SessionsCard(props: Props): VNode {
  const list = useCredentials<{ sessions: Credential[] }>("sessions", props);

  const nameOf = (session: Credential): string => browserName(session.name);
  const end = (session: Credential): VNode | false =>
    !session.is_current && (
      <RevokeButton
        verb="End"
        what={`session #${session.id}`}
        path={`sessions/${session.id}`}
        onDone={list.reload}
      >
        {nameOf(session)}, last at {session.last_address}, will have to log in again.
      </RevokeButton>
    );
  return (
    <ListCard title="Sessions">
      <Loaded resource={list}>
        {({ sessions }) =>
          sessions.length > 0 ? (
            <CredentialTable heading="Browser" rows={sessions} nameOf={nameOf} action={end} />
          ) : (
            <p class="muted">Not logged in anywhere.</p>
          )
        }
      </Loaded>
    </ListCard>
  );
}
