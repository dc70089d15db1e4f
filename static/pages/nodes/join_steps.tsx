// From a one-time token to the command that an admin pastes on the machine.
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { JoinOffer } from "../../api/nodes";
import { Button } from "../../components/button";
import { Field } from "../../components/field";
import { Command, Notice } from "../../components/notice";
import { type Segment, Segments } from "../../components/segments";
import { formatDate } from "../../logic/format";
import {
  type AgentMode,
  accountList,
  accountsProblem,
  isLoopback,
  joinCommand,
} from "../../logic/join_command";

export interface AgentSettings {
  mode: AgentMode;
  accounts: string;
  allowsSystem: boolean;
}

const MODES: Segment<AgentMode>[] = [
  { value: "service", label: "As a service" },
  { value: "root", label: "In a terminal, as root" },
  { value: "user", label: "In a terminal, without root" },
];

const MODE_HELP: Record<AgentMode, string> = {
  service: "Install the package there first. The agent then starts with the machine.",
  root: "The node is online until you end the command. Start it again with the same limits.",
  user: "The node is online until you end the command. Tasks act only as the account that runs it.",
};

interface SettingsProps {
  settings: AgentSettings;
  onChange: (settings: AgentSettings) => void;
}

function SettingFields({ settings, onChange }: SettingsProps): VNode {
  const { mode, accounts, allowsSystem } = settings;
  return (
    <>
      <div>
        <Segments
          label="Run the agent"
          segments={MODES}
          value={mode}
          onChoose={(chosen) => onChange({ ...settings, mode: chosen })}
        />
        <p class="field-help">{MODE_HELP[mode]}</p>
      </div>
      {mode !== "user" && (
        <Field
          name="accounts"
          label="Accounts that tasks may act as"
          help={
            "Names and @groups on that machine, with commas between. " +
            "Root counts only if you name it. " +
            "The server cannot widen this later."
          }
          problem={accountsProblem(accountList(accounts))}
        >
          {(control) => (
            <input
              {...control}
              value={accounts}
              placeholder={mode === "service" ? "As in agent.conf" : "alice, bob, @developers"}
              spellcheck={false}
              autocapitalize="none"
              onInput={(event) => onChange({ ...settings, accounts: event.currentTarget.value })}
            />
          )}
        </Field>
      )}
      <label class="join-switch">
        <input
          type="checkbox"
          checked={allowsSystem}
          onChange={(event) => onChange({ ...settings, allowsSystem: event.currentTarget.checked })}
        />
        Allow system-wide tasks
        <span class="muted">Admins may then sample any process there.</span>
      </label>
    </>
  );
}

function useHasPassed(moment: number): boolean {
  const [passed, setPassed] = useState<number>();
  useEffect(() => {
    const timer = setTimeout(() => setPassed(moment), moment - Date.now());
    return () => clearTimeout(timer);
  }, [moment]);
  return passed === moment;
}

interface Props extends SettingsProps {
  offer: JoinOffer;
  onRenew: () => void;
}

function CommandStep({ offer, settings, onRenew }: Omit<Props, "onChange">): VNode | null {
  const accounts = accountList(settings.accounts);
  const needsAccounts = settings.mode !== "user";
  const command = joinCommand(offer, settings.mode, {
    accounts,
    allows_system: settings.allowsSystem,
    program_dirs: offer.node.limits?.program_dirs ?? [],
  });
  if (useHasPassed(offer.expires_at)) {
    return (
      <Notice tone="warning" title="The command has expired.">
        <div class="actions">
          <Button icon="again" label="Get a new command" onClick={onRenew} />
        </div>
      </Notice>
    );
  }
  if (needsAccounts && accountsProblem(accounts)) return null;
  return (
    <section aria-label="Join command">
      <strong>Run this on the machine</strong>
      <Command key={command} text={command} />
      <p class="field-help">
        It works once, until {formatDate(offer.expires_at)}. The machine needs no open port.{" "}
        {offer.pin && "The pin makes the agent trust this server's certificate and no other."}
        {!offer.pin && offer.server.startsWith("https:") && (
          <>
            If the machine does not trust this site's certificate, add <code>--ca-file FILE</code>{" "}
            after the token.
          </>
        )}
      </p>
      {settings.mode === "root" && accounts.length === 0 && (
        <p class="field-help node-caution">
          Without accounts the node joins, but nobody can start a task on it.
        </p>
      )}
      {settings.mode === "service" && (
        <p class="field-help">
          The limits go into <code>/etc/perfboard/agent.conf</code>. What you leave blank or
          unticked stays as it is there: at first, the group <code>@perfboard-users</code> and a
          guest account, and no system-wide tasks.
        </p>
      )}
    </section>
  );
}

export function JoinSteps({ offer, settings, onChange, onRenew }: Props): VNode {
  return (
    <div class="stack">
      {isLoopback(offer.server) && (
        <Notice tone="warning" title="Other machines cannot reach this address.">
          <code>{offer.server}</code> is a loopback address. Start the server with{" "}
          <code>--listen 0.0.0.0:7373 --tls</code> and open it by its name, or give it a{" "}
          <code>--public-url</code>. A package has these in <code>/etc/perfboard/server.conf</code>.
        </Notice>
      )}
      <SettingFields settings={settings} onChange={onChange} />
      <CommandStep offer={offer} settings={settings} onRenew={onRenew} />
    </div>
  );
}
