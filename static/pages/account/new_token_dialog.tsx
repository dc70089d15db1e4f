import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Credential } from "../../api/accounts";
import { Dialog } from "../../components/dialog";
import { FormDialog, type FormValues } from "../../components/form_dialog";
import { Command } from "../../components/notice";
import { useLogin } from "../../hooks/contexts";
import { formatDate } from "../../logic/format";
import { shellQuote } from "../../logic/task_form";
import { ExpiryField, NameField } from "./fields";

type NewToken = Credential & { token: string; server: string; pin: string | null };

function exportLine({ server, pin, token }: NewToken): string {
  const pinning = pin ? ` PERFBOARD_PIN=${shellQuote(pin)}` : "";
  return `export PERFBOARD_SERVER=${shellQuote(server)}${pinning} PERFBOARD_TOKEN=${token}`;
}

interface Props {
  onCreated: () => void;
  onClose: () => void;
}

export function NewTokenDialog({ onCreated, onClose }: Props): VNode {
  const { api } = useLogin();
  const [created, setCreated] = useState<NewToken>();

  const create = async (body: FormValues): Promise<void> => {
    setCreated(await api<NewToken>("tokens", { method: "POST", body }));
    onCreated();
  };
  if (created) {
    return (
      <Dialog title={`Your token “${created.name}”`} onClose={onClose}>
        <p>
          Copy it now: it cannot be shown again. It acts as you until{" "}
          {formatDate(created.expires_at)}.
        </p>
        <Command text={created.token} />
        <p>
          Send it as <code>Authorization: Bearer TOKEN</code>. For <code>perfboard submit</code>,
          paste this into the shell:
        </p>
        <Command text={exportLine(created)} />
      </Dialog>
    );
  }
  return (
    <FormDialog title="New API token" action="Create" onSubmit={create} onClose={onClose}>
      {(problem) => (
        <>
          <NameField
            name="name"
            label="Name"
            help="What will use it."
            isRequired
            problem={problem}
          />
          <ExpiryField days={[1, 7, 30, 90, 365]} initial={90} problem={problem} />
        </>
      )}
    </FormDialog>
  );
}
