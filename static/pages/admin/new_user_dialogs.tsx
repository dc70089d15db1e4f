// The two ways to a new user: they add themselves with an invitation, or an admin adds them.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { NewLink, Role } from "../../api/accounts";
import type { NodeList } from "../../api/nodes";
import { Field } from "../../components/field";
import { FormDialog, type FormValues } from "../../components/form_dialog";
import { Select } from "../../components/select";
import { useLogin } from "../../hooks/contexts";
import { useResource } from "../../hooks/use_resource";
import { ROLE_CHOICES, ROLE_HELP } from "../../logic/accounts";
import { ExpiryField, type FieldProps, NameField } from "../account/fields";

interface RoleProps extends FieldProps {
  role: Role;
  onChoose: (role: Role) => void;
}

export function RoleField({ role, onChoose, problem }: RoleProps): VNode {
  const choose = (value: string): void => onChoose(value as Role);
  return (
    <Field name="role" label="Role" help={ROLE_HELP[role]} problem={problem}>
      {(control) => <Select {...control} choices={ROLE_CHOICES} value={role} onChoose={choose} />}
    </Field>
  );
}

function TermsFields({ problem }: FieldProps): VNode {
  const [role, setRole] = useState<Role>("member");
  const builtIn = useResource<NodeList>("nodes").data?.nodes.find((node) => node.is_built_in);
  return (
    <>
      <RoleField role={role} onChoose={setRole} problem={problem} />
      {role !== "viewer" && builtIn && (
        <NameField
          name="local_account"
          label={`OS account on ${builtIn.name}`}
          help="On the server's own machine. Without one they cannot start programs there."
          problem={problem}
        />
      )}
      {role !== "viewer" && (
        <NameField
          name="joined_account"
          label="OS account on joined nodes"
          help="Their programs run as this account, on each node that allows it. A packaged node allows the group perfboard-users."
          problem={problem}
        />
      )}
    </>
  );
}

function termsOf({ role, local_account, joined_account }: FormValues): object {
  return {
    role,
    os_account: local_account?.trim() || undefined,
    accounts: joined_account?.trim() ? [{ node: null, os_account: joined_account }] : [],
  };
}

interface Props {
  /** The link is null for a user who was given a password. */
  onDone: (link: NewLink | null) => void;
  onClose: () => void;
}

export function InviteDialog({ onDone, onClose }: Props): VNode {
  const { api } = useLogin();
  const invite = async (values: FormValues): Promise<void> => {
    const body = { name: values.name, expires_in_s: values.expires_in_s, ...termsOf(values) };
    onDone(await api<NewLink>("invitations", { method: "POST", body }));
  };
  return (
    <FormDialog title="Invite someone" action="Create the link" onSubmit={invite} onClose={onClose}>
      {(problem) => (
        <>
          <NameField
            name="name"
            label="User name"
            help="Leave it empty to let them choose."
            problem={problem}
          />
          <TermsFields problem={problem} />
          <ExpiryField days={[1, 7, 30]} initial={7} problem={problem} />
        </>
      )}
    </FormDialog>
  );
}

export function AddUserDialog({ onDone, onClose }: Props): VNode {
  const { api } = useLogin();
  const add = async (values: FormValues): Promise<void> => {
    const body = { name: values.name, password: values.password || null, ...termsOf(values) };
    onDone((await api<{ link: NewLink | null }>("users", { method: "POST", body })).link);
  };
  const help = "Leave it empty to get a link with which they choose their own.";
  return (
    <FormDialog title="Add a user" action="Add" onSubmit={add} onClose={onClose}>
      {(problem) => (
        <>
          <NameField name="name" label="User name" isRequired problem={problem} />
          <TermsFields problem={problem} />
          <Field name="password" label="Password" help={help} problem={problem}>
            {(control) => <input {...control} type="password" autocomplete="new-password" />}
          </Field>
        </>
      )}
    </FormDialog>
  );
}
