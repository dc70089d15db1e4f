import type { VNode } from "preact";
import type { Link } from "../../api/accounts";
import { ActionsHeading } from "../../components/actions_heading";
import { Loaded } from "../../components/states";
import { useResource } from "../../hooks/use_resource";
import { accountsText } from "../../logic/accounts";
import { capitalize, formatDate, joinFacts } from "../../logic/format";
import { ListCard } from "../account/list_card";
import { RevokeButton } from "../account/revoke_button";

function LinkRow({ link, onRevoked }: { link: Link; onRevoked: () => void }): VNode {
  const kind = link.kind === "reset" ? "reset link" : "invitation";
  const name = `${kind} for ${link.user ?? link.name ?? "anyone"}`;
  const terms = joinFacts(link.role && capitalize(link.role), accountsText(link.accounts ?? []));
  return (
    <tr>
      <td title={name}>
        {capitalize(name)} <span class="muted">#{link.id}</span>
      </td>
      <td class="from-small" title={terms}>
        {terms}
      </td>
      <td class="from-wide">{link.created_by ?? <span class="muted">The shell</span>}</td>
      <td class="from-medium">{formatDate(link.expires_at)}</td>
      <td class="col-actions">
        <div class="actions">
          <RevokeButton
            verb="Revoke"
            what={`the ${name}`}
            path={`links/${link.id}`}
            onDone={onRevoked}
          >
            The link stops working at once.
          </RevokeButton>
        </div>
      </td>
    </tr>
  );
}

/** The invitations and reset links that still work. They are read again when `version` changes. */
export function LinksCard({ version, pollMs }: { version: string; pollMs: number }): VNode {
  const list = useResource<{ links: Link[] }>("links", { version, poll: () => pollMs });
  return (
    <ListCard title="Open links">
      <Loaded resource={list}>
        {({ links }) =>
          links.length > 0 ? (
            <table class="list">
              <thead>
                <tr>
                  <th>Link</th>
                  <th class="from-small">Gives</th>
                  <th class="col-when from-wide">Made by</th>
                  <th class="col-when from-medium">Expires</th>
                  <ActionsHeading />
                </tr>
              </thead>
              <tbody>
                {links.map((link) => (
                  <LinkRow key={link.id} link={link} onRevoked={list.reload} />
                ))}
              </tbody>
            </table>
          ) : (
            <p class="muted">No invitation or reset link is waiting to be used.</p>
          )
        }
      </Loaded>
    </ListCard>
  );
}
