import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { bearer, request } from "../api/client";
import type { Session } from "../api/types";
import { ProblemNotice } from "../components/notice";
import { Loading } from "../components/states";
import { useAction } from "../hooks/use_action";
import type { Route } from "../logic/route";

interface Props {
  route: Route;
  onSession: (session: Session) => void;
}

/** `perfboard view` has no login: its one-time link starts the session. */
export function ViewEntrance({ route, onSession }: Props): VNode {
  const token = route.path[0] === "open" ? route.params.token?.trim() : undefined;
  const { problem, perform } = useAction();

  useEffect(() => {
    if (!token) return;
    perform(async () => {
      onSession(await request<Session>("view", { method: "POST", headers: bearer(token) }));
    });
  }, [token]);

  if (token && !problem) return <Loading />;
  return (
    <>
      <h1>This page needs a new link</h1>
      {problem ? (
        <ProblemNotice tone="warning" problem={problem} />
      ) : (
        <p>
          Press Enter in the terminal where <code>perfboard view</code> runs, and open the link that
          it prints.
        </p>
      )}
    </>
  );
}
