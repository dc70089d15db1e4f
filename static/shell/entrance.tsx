// What a visitor without a session sees: the login, or the making of the first admin.
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { asApiError, request } from "../api/client";
import type { Health, Problem, Session } from "../api/types";
import { Button } from "../components/button";
import { Command, Notice, ProblemNotice } from "../components/notice";
import { Loading } from "../components/states";
import { useTitle } from "../hooks/use_route";
import type { Route } from "../logic/route";
import { Brand } from "./brand";
import { LoginForm, NewCredentialsForm } from "./credentials_forms";
import { ViewEntrance } from "./view_entrance";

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
        <NewCredentialsForm
          path="setup"
          action="Create the admin"
          token={token}
          onSession={onSession}
        />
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
      <LoginForm onSession={onSession} />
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
