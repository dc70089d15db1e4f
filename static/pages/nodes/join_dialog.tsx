// Adding a node, or joining one again: a token, the command, and the wait for its agent.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { JoinOffer, Node } from "../../api/nodes";
import { Button } from "../../components/button";
import { Dialog } from "../../components/dialog";
import { NameDialog } from "../../components/name_dialog";
import { Notice, ProblemNotice } from "../../components/notice";
import { Facts } from "../../components/panel";
import { useLogin } from "../../hooks/contexts";
import { useAction } from "../../hooks/use_action";
import { useResource } from "../../hooks/use_resource";
import { joinFacts } from "../../logic/format";
import type { AgentMode } from "../../logic/join_command";
import { accountCaution, isJoined, limitFacts, machineSize } from "../../logic/nodes";
import { href } from "../../logic/route";
import { type AgentSettings, JoinSteps } from "./join_steps";

const JOIN_POLL_MS = 1000;

function settingsOf(node: Node | undefined): AgentSettings {
  return {
    mode: node?.agent_account && node.agent_account !== "root" ? "user" : "service",
    accounts: node?.limits?.accounts?.join(", ") ?? "",
    allowsSystem: node?.limits?.allows_system ?? false,
  };
}

function NextStep({ node }: { node: Node }): VNode {
  if (node.limits?.accounts?.length === 0) {
    return (
      <Notice tone="warning" title="Its agent acts as no account, so it refuses every task.">
        Start it again with those that tasks may act as, such as{" "}
        <code>--accounts alice,@developers</code>.
      </Notice>
    );
  }
  const caution = accountCaution(node);
  return (
    <Notice tone="info" title="Each user needs one of these accounts to start tasks there.">
      {node.account && !node.refusal && `Yours is ${node.account}. `}
      {caution && `${caution}.`}
    </Notice>
  );
}

function Joined({ node, mode }: { node: Node; mode: AgentMode }): VNode {
  if (node.state !== "online") {
    return (
      <Notice tone="info" title="Its agent is not running yet.">
        If that lasts, see{" "}
        {mode === "service" ? (
          <code>journalctl -u perfboard-agent</code>
        ) : (
          "what the command printed"
        )}{" "}
        on the machine.
      </Notice>
    );
  }
  return (
    <>
      <Facts
        facts={[
          ["Machine", joinFacts(node.machine?.hostname, machineSize(node.machine))],
          ...limitFacts(node),
        ]}
      />
      <NextStep node={node} />
    </>
  );
}

interface Props {
  /** The node to join again. Without one, a new node is added. */
  node?: Node;
  onChanged: () => void;
  onClose: () => void;
}

export function JoinDialog({ node, onChanged, onClose }: Props): VNode {
  const { api } = useLogin();
  const { isBusy, problem, perform } = useAction();
  const [offer, setOffer] = useState<JoinOffer>();
  const [isNamed, setNamed] = useState(node !== undefined);
  const [settings, setSettings] = useState(() => settingsOf(node));
  const followed = useResource<Node>(offer ? `nodes/${offer.node.id}` : null, {
    poll: () => JOIN_POLL_MS,
  });
  const failure = problem ?? followed.error?.problem;
  const notice = failure && <ProblemNotice tone="danger" problem={failure} />;

  const ask = async (path: string, body?: unknown): Promise<void> => {
    setOffer(await api<JoinOffer>(path, { method: "POST", body }));
    onChanged();
  };
  const renew = (id: number): Promise<void> => perform(() => ask(`nodes/${id}/token`));

  if (!offer && !node) {
    return (
      <NameDialog
        title="Add a node"
        action="Get the command"
        help="Leave it blank to use the machine's host name."
        onSubmit={(name) => {
          setNamed(name.trim() !== "");
          return ask("nodes", { name });
        }}
        onClose={onClose}
      />
    );
  }
  if (!offer) {
    const confirm = node && (
      <Button
        look="primary"
        label="Get the command"
        disabled={isBusy}
        onClick={() => renew(node.id)}
      />
    );
    return (
      <Dialog key="ask" title={`Join “${node?.name}” again?`} confirm={confirm} onClose={onClose}>
        <p>
          You get a new one-time command, for a machine that was revoked, reinstalled or replaced.
          The node keeps its name, its runs and its users' accounts. Any earlier command stops
          working now, and the present agent once the new one is used.
        </p>
        {notice}
      </Dialog>
    );
  }
  const current = followed.data;
  if (current && isJoined(current) && current.token_expires_at === null) {
    const next = (
      <>
        {!node && <Button icon="plus" label="Add another" onClick={() => setOffer(undefined)} />}
        <Button look="primary" label="Set OS accounts" href={href("admin/users")} />
      </>
    );
    return (
      <Dialog
        key="joined"
        title={`${current.name} has joined`}
        confirm={next}
        dismissal="Close"
        onClose={onClose}
      >
        <Joined node={current} mode={settings.mode} />
      </Dialog>
    );
  }
  return (
    <Dialog
      key="command"
      title={isNamed ? `Join “${offer.node.name}”` : "Join a machine"}
      onClose={onClose}
    >
      <div class="stack join">
        <JoinSteps
          offer={offer}
          settings={settings}
          onChange={setSettings}
          onRenew={() => renew(offer.node.id)}
        />
        {notice ?? (
          <output class="run-progress muted">
            Waiting for the machine to join…
            <progress aria-label="Waiting" />
          </output>
        )}
      </div>
    </Dialog>
  );
}
