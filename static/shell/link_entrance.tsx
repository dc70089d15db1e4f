// Where an invitation or a reset link lands.
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Link } from "../api/accounts";
import { bearer, request } from "../api/client";
import type { Session, User } from "../api/types";
import { Button } from "../components/button";
import { Notice, ProblemNotice } from "../components/notice";
import { Loading } from "../components/states";
import { useAction } from "../hooks/use_action";
import { navigate, useTitle } from "../hooks/use_route";
import { withArticle } from "../logic/accounts";
import { href, type Route } from "../logic/route";
import { Brand } from "./brand";
import { NewCredentialsForm } from "./credentials_forms";

export function isLinkRoute(route: Route): boolean {
  return route.path[0] === "invite" || route.path[0] === "reset";
}

function Offer({ link }: { link: Link }): VNode {
  if (!link.role) {
    return (
      <>
        <h1>Choose a new password</h1>
        <p class="muted">This logs you in here, and out everywhere else.</p>
      </>
    );
  }
  return (
    <>
      <h1>Join Perfboard</h1>
      <p class="muted">
        {link.created_by ?? "An admin"} invites you as {withArticle(link.role)}.
      </p>
    </>
  );
}

interface Props {
  route: Route;
  /** Who is logged in already. */
  user: User | undefined;
  onSession: (session: Session) => void;
}

export function LinkEntrance({ route, user, onSession }: Props): VNode {
  // Chat programs like to take the punctuation after a link for a part of it.
  const token = /\w+/.exec(route.params.token ?? "")?.[0];
  const [link, setLink] = useState<Link>();
  const { problem, perform } = useAction();
  useTitle(route.path[0] === "invite" ? "Join" : "New password");

  const load = (): void => {
    perform(async () => setLink(await request<Link>("link", { headers: bearer(token) })));
  };
  useEffect(load, []);

  const enter = (session: Session): void => {
    onSession(session);
    navigate(href("tasks"), { replace: true });
  };
  if (!link && !problem) return <Loading />;
  return (
    <main class="entrance">
      <Brand />
      <div class="card">
        {problem && (
          <>
            <h1>This link does not work</h1>
            <ProblemNotice tone="warning" problem={problem} />
            {problem.kind !== "unauthenticated" && <Button label="Try again" onClick={load} />}
            <Button label={user ? "Go to the tasks" : "Go to the login"} href={href("tasks")} />
          </>
        )}
        {link && <Offer link={link} />}
        {link && user && user.name !== link.user && (
          <Notice tone="warning">
            You are logged in as {user.name}. If this link is for someone else,{" "}
            <a href={href("tasks")}>leave it unused</a>.
          </Notice>
        )}
        {link && (
          <NewCredentialsForm
            path={link.kind === "reset" ? "link/reset" : "link/accept"}
            action={link.kind === "reset" ? "Set the password" : "Join"}
            token={token}
            fixedName={link.user ?? link.name}
            onSession={enter}
          />
        )}
      </div>
    </main>
  );
}
