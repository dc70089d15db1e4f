// The forms that start a session.
import type { ComponentChildren, VNode } from "preact";
import { bearer, request } from "../api/client";
import type { Problem, Session } from "../api/types";
import { Button } from "../components/button";
import { Field, useFormFocus } from "../components/field";
import { FormProblem, type FormValues, formValues } from "../components/form_dialog";
import { deviceKey } from "../hooks/device_key";
import { useAction } from "../hooks/use_action";
import { NewPasswordFields, newPassword } from "../pages/account/fields";

interface FormProps {
  /** The label of the button. */
  action: string;
  fixedName?: string | null;
  send: (values: FormValues) => Promise<Session>;
  onSession: (session: Session) => void;
  children: (problem: Problem | undefined) => ComponentChildren;
}

function SessionForm({ action, fixedName, send, onSession, children }: FormProps): VNode {
  const { isBusy, problem, perform } = useAction();
  const form = useFormFocus(problem);
  const onSubmit = (event: Event): void => {
    event.preventDefault();
    perform(async () => onSession(await send(formValues(form.current))));
  };
  return (
    <form ref={form} onSubmit={onSubmit}>
      <Field name="name" label="User name" problem={problem}>
        {(control) => (
          <input
            {...control}
            required
            readOnly={Boolean(fixedName)}
            defaultValue={fixedName ?? undefined}
            autocomplete="username"
            autocapitalize="none"
          />
        )}
      </Field>
      {children(problem)}
      <FormProblem form={form.current} problem={problem} />
      <Button look="primary" label={action} disabled={isBusy} />
    </form>
  );
}

export function LoginForm({ onSession }: Pick<FormProps, "onSession">): VNode {
  const send = ({ name = "", password }: FormValues): Promise<Session> =>
    request("login", { method: "POST", body: { name, password, device_key: deviceKey(name) } });
  return (
    <SessionForm action="Log in" send={send} onSession={onSession}>
      {(problem) => (
        <Field name="password" label="Password" problem={problem}>
          {(control) => (
            <input {...control} required type="password" autocomplete="current-password" />
          )}
        </Field>
      )}
    </SessionForm>
  );
}

interface NewProps extends Pick<FormProps, "action" | "fixedName" | "onSession"> {
  path: string;
  /** Of the link that allows this. */
  token: string | undefined;
}

export function NewCredentialsForm({ path, token, ...rest }: NewProps): VNode {
  const send = (values: FormValues): Promise<Session> => {
    const body = { name: values.name, password: newPassword(values) };
    return request(path, { method: "POST", body, headers: bearer(token) });
  };
  return (
    <SessionForm {...rest} send={send}>
      {(problem) => <NewPasswordFields label="Password" problem={problem} />}
    </SessionForm>
  );
}
