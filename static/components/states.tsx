// What a view shows in place of its content: loading, empty and failed.
import type { ComponentChildren, VNode } from "preact";
import type { Problem } from "../api/types";
import { useHome } from "../hooks/contexts";
import type { Resource } from "../hooks/use_resource";
import { amend, parseRoute } from "../logic/route";
import { Button } from "./button";
import { ProblemNotice, Remedy } from "./notice";

export function Loading(): VNode {
  return <output class="loading">Loading…</output>;
}

interface EmptyProps {
  title: string;
  children?: ComponentChildren;
  actions?: ComponentChildren;
}

export function Empty({ title, children, actions }: EmptyProps): VNode {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {actions && <div class="actions">{actions}</div>}
    </div>
  );
}

export function Failure({ problem, retry }: { problem: Problem; retry: () => void }): VNode {
  const home = useHome();
  const route = parseRoute(location.hash);
  const { field } = problem;
  // The server's remedy is for those who write requests, and asking again would not help.
  if (field && route.path[0] === "runs" && route.params[field]) {
    const without = (
      <Button
        look="primary"
        label="Show the view without it"
        href={amend(route, { [field]: null })}
      />
    );
    return (
      <Empty title={problem.message} actions={without}>
        The link's <code>{field}</code> may be cut short, or be meant for another run.
      </Empty>
    );
  }
  const actions = (
    <>
      <Button label="Try again" onClick={retry} />
      <Button {...home} />
    </>
  );
  return (
    <Empty title={problem.message} actions={actions}>
      <Remedy text={problem.remedy} />
    </Empty>
  );
}

export function NotFound(): VNode {
  return (
    <Empty title="There is no such page" actions={<Button {...useHome()} />}>
      Check that the link was copied whole.
    </Empty>
  );
}

interface LoadedProps<T> {
  resource: Resource<T>;
  children: (data: T) => ComponentChildren;
}

/** Renders `children` once the resource has data, and says so if that data is going stale. */
export function Loaded<T>({ resource, children }: LoadedProps<T>): VNode {
  const { data, error, reload } = resource;
  if (data === undefined) {
    return error ? <Failure problem={error.problem} retry={reload} /> : <Loading />;
  }
  return (
    <>
      {error && <ProblemNotice tone="warning" problem={error.problem} />}
      {children(data)}
    </>
  );
}
