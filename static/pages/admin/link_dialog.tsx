import type { VNode } from "preact";
import type { NewLink } from "../../api/accounts";
import { Dialog } from "../../components/dialog";
import { Command } from "../../components/notice";
import { withArticle } from "../../logic/accounts";
import { formatDate } from "../../logic/format";

const LOOPBACK = /^https?:\/\/(localhost|127\.[\d.]+|\[::1\])[:/]/;

/** Shows a link that has just been made, for the only time. */
export function LinkDialog({ link, onClose }: { link: NewLink; onClose: () => void }): VNode {
  const whom = link.user ?? link.name;
  const power = link.role
    ? `joins as ${withArticle(link.role)}`
    : `sets the password of ${whom} and is logged in`;
  return (
    <Dialog title={whom ? `Send this link to ${whom}` : "Send this link"} onClose={onClose}>
      <p>
        Whoever opens it {power}. It works once, until {formatDate(link.expires_at)}, and cannot be
        shown again.
      </p>
      <Command text={link.url} />
      {LOOPBACK.test(link.url) && (
        <p class="field-help">
          This address works only on the server's machine, or through an SSH tunnel to it. For a
          team, start the server with <code>--tls</code> and <code>--public-url</code>.
        </p>
      )}
    </Dialog>
  );
}
