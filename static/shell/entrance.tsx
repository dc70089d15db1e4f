// What a visitor without a session sees: the login, or the making of the first admin.
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { ApiError, asApiError, bearer, request } from "../api/client";
import type { Health, Problem, Session } from "../api/types";
import { Button } from "../components/button";
import { Field, useFormFocus } from "../components/field";
import { Command, Notice, ProblemNotice } from "../components/notice";
import { Loading } from "../components/states";
import { useAction } from "../hooks/use_action";
import { useTitle } from "../hooks/use_route";
import type { Route } from "../logic/route";
import { Brand } from "./brand";
import { ViewEntrance } from "./view_entrance";

const MISMATCH: Problem = {
  kind: "invalid",
  field: "repeat",
  message: "The two passwords differ",
  remedy: "Type them again.",
};

interface FormProps {
  /** The first-admin link's token; without it, this is a login. */
  token?: string;
  onSession: (session: Session) => void;
}

function CredentialsForm({ token, onSession }: FormProps): VNode {
  const { isBusy, problem, perform } = useAction();
  const form = useFormFocus(problem);

  const send = async (): Promise<void> => {
    const { name, password, repeat } = Object.fromEntries(new FormData(form.current ?? undefined));
    if (token && password !== repeat) throw new ApiError(400, MISMATCH);
    const session = await request<Session>(token ? "setup" : "login", {
      method: "POST",
      body: { name, password },
      headers: bearer(token),
    });
    onSession(session);
  };
  const onSubmit = (event: Event): void => {
    event.preventDefault();
    perform(send);
  };

  const autocomplete = token ? "new-password" : "current-password";
  const isGeneral = problem && !["name", "password", "repeat"].includes(problem.field ?? "");
  return (
    <form ref={form} onSubmit={onSubmit}>
      <Field name="name" label="User name" problem={problem}>
        {(control) => <input {...control} required autocomplete="username" autocapitalize="none" />}
      </Field>
      <Field name="password" label="Password" problem={problem}>
        {(control) => <input {...control} required type="password" autocomplete={autocomplete} />}
      </Field>
      {token && (
        <Field name="repeat" label="Repeat the password" problem={problem}>
          {(control) => <input {...control} required type="password" autocomplete={autocomplete} />}
        </Field>
      )}
      {isGeneral && <ProblemNotice tone="danger" problem={problem} />}
      <Button look="primary" label={token ? "Create the admin" : "Log in"} disabled={isBusy} />
    </form>
  );
}

interface Props {
  route: Route;
  isExpired: boolean;
  onSession: (session: Session) => void;
}

function Welcome({ route, isExpired, onSession, health }: Props & { health: Health }): VNode {
  const isSetupLink = route.path[0] === "setup";
  const token = isSetupLink ? route.params.token?.trim() : undefined;

  if (health.view) return <ViewEntrance route={route} onSession={onSession} />;
  if (health.needs_setup && token) {
    return (
      <>
        <h1>Create the first admin</h1>
        <p class="muted">This link works only once.</p>
        <CredentialsForm token={token} onSession={onSession} />
      </>
    );
  }
  if (health.needs_setup) {
    return (
      <>
        <h1>This server has no admin yet</h1>
        <p>
          Open the one-time link that <code>perfboard serve</code> printed in its terminal when it
          started. If that is lost, start the server again, or add an admin from its shell:
        </p>
        <Command text="perfboard user add NAME --role admin" />
      </>
    );
  }
  return (
    <>
      <h1>Log in</h1>
      {isExpired && <Notice tone="info">Your session has ended. Log in to carry on.</Notice>}
      {isSetupLink && <Notice tone="info">The first admin has already been created.</Notice>}
      <CredentialsForm onSession={onSession} />
    </>
  );
}

export function Entrance(props: Props): VNode {
  const [health, setHealth] = useState<Health>();
  const [problem, setProblem] = useState<Problem>();
  useTitle(health?.view ? undefined : health?.needs_setup ? "Set up" : "Log in");

  const load = (): void => {
    setProblem(undefined);
    request<Health>("health").then(setHealth, (error) => setProblem(asApiError(error).problem));
  };
  useEffect(load, []);

  if (!health && !problem) return <Loading />;
  return (
    <main class="entrance">
      <Brand />
      <div class="card">
        {health && <Welcome {...props} health={health} />}
        {problem && <ProblemNotice tone="danger" problem={problem} />}
        {problem && <Button label="Try again" onClick={load} />}
      </div>
      {health && <p class="muted">Version {health.version}</p>}
    </main>
  );
}
