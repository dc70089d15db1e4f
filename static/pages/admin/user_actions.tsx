import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ManagedUser, NewLink } from "../../api/accounts";
import { Button } from "../../components/button";
import { FormDialog } from "../../components/form_dialog";
import { Notice } from "../../components/notice";
import { useLogin } from "../../hooks/contexts";
import { navigate } from "../../hooks/use_route";
import { href } from "../../logic/route";
import { LinkDialog } from "./link_dialog";
import { RoleField } from "./new_user_dialogs";

type Step = "Change role" | "Reset password" | "Disable" | "Enable" | "Delete";

interface Props {
  user: ManagedUser;
  onChanged: () => void;
}

interface RoleDialogProps {
  user: ManagedUser;
  change: (body: object) => Promise<void>;
  onClose: () => void;
}

function RoleDialog({ user, change, onClose }: RoleDialogProps): VNode {
  const [role, setRole] = useState(user.role);
  const isSteppingDown = useLogin().user.id === user.id && role !== "admin";
  return (
    <FormDialog
      title={`The role of ${user.name}`}
      action="Change"
      onSubmit={() => change({ role })}
      onClose={onClose}
    >
      {(problem) => (
        <>
          <RoleField role={role} onChoose={setRole} problem={problem} />
          {role === "viewer" && user.role !== "viewer" && (
            <Notice tone="info">
              Their running tasks are stopped, and all their results stay.
            </Notice>
          )}
          {isSteppingDown && <Notice tone="warning">Only another admin can undo this.</Notice>}
        </>
      )}
    </FormDialog>
  );
}

export function UserActions({ user, onChanged }: Props): VNode {
  const { api, user: caller } = useLogin();
  const [step, setStep] = useState<Step>();
  const [link, setLink] = useState<NewLink>();
  const path = `users/${user.id}`;
  const isYou = caller.id === user.id;

  const onClose = (): void => setStep(undefined);
  const change = async (body: object): Promise<void> => {
    await api(path, { method: "PATCH", body });
    onClose();
    onChanged();
  };
  const reset = async (): Promise<void> => {
    setLink(await api<NewLink>(`${path}/reset-link`, { method: "POST" }));
    onClose();
  };
  const remove = async (): Promise<void> => {
    await api(path, { method: "DELETE" });
    navigate(href("admin/users"), { replace: true });
  };

  const button = (label: Step): VNode => <Button label={label} onClick={() => setStep(label)} />;
  const asking = { title: `${step} ${user.name}?`, action: step ?? "", onClose };
  return (
    <div class="actions">
      {button("Change role")}
      {!isYou && !user.is_disabled && button("Reset password")}
      {button(user.is_disabled ? "Enable" : "Disable")}
      {button("Delete")}
      {step === "Change role" && <RoleDialog user={user} change={change} onClose={onClose} />}
      {step === "Reset password" && (
        <FormDialog
          title={`Reset the password of ${user.name}?`}
          action="Create the link"
          onSubmit={reset}
          onClose={onClose}
        >
          You get a link to send them, in place of any earlier one. The old password and their
          sessions last until it is used.
        </FormDialog>
      )}
      {step === "Disable" && (
        <FormDialog {...asking} look="danger" onSubmit={() => change({ is_disabled: true })}>
          Their sessions, tokens and links end at once, and they cannot log in. Their running tasks
          are stopped, and all their results stay. {isYou && <strong>This is you.</strong>}
        </FormDialog>
      )}
      {step === "Enable" && (
        <FormDialog {...asking} onSubmit={() => change({ is_disabled: false })}>
          They can log in again with their password. Their old tokens stay revoked.
        </FormDialog>
      )}
      {step === "Delete" && (
        <FormDialog {...asking} look="danger" onSubmit={remove}>
          The user will be gone for good; the audit log keeps what they did. One who has tasks, runs
          or templates can only be disabled. {isYou && <strong>This is you.</strong>}
        </FormDialog>
      )}
      {link && <LinkDialog link={link} onClose={() => setLink(undefined)} />}
    </div>
  );
}
