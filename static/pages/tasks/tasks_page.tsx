import type { VNode } from "preact";
import type { Node, NodeList } from "../../api/nodes";
import type { Task, TaskPage } from "../../api/types";
import { Button } from "../../components/button";
import { ProjectFilter } from "../../components/project_field";
import { SearchBox } from "../../components/search_box";
import { Select } from "../../components/select";
import { Empty, Loaded } from "../../components/states";
import { useLogin } from "../../hooks/contexts";
import { pollDelay, useResource } from "../../hooks/use_resource";
import { navigate, useTitle } from "../../hooks/use_route";
import { parsePicks, togglePick } from "../../logic/differences";
import { capitalize, formatCount } from "../../logic/format";
import { sortNodes } from "../../logic/nodes";
import { amend, href, parseId, type Route, withQuery } from "../../logic/route";
import { StorageWarnings } from "../routine/storage_tab";
import { FirstSteps } from "./first_steps";
import { PickBar } from "./pick_bar";
import { TaskTable } from "./task_table";

const PAGE_SIZE = 50;
const BUSY_POLL_MS = 1000;
const IDLE_POLL_MS = 5000;
const STATES = ["queued", "running", "done", "stopped", "failed"];

function Filters({ route, tasks, nodes }: { route: Route; tasks: Task[]; nodes: Node[] }): VNode {
  const { user } = useLogin();
  const { state = "", owner = "", node = "" } = route.params;
  const owners = new Set([user.name, owner, ...tasks.map((task) => task.owner)].filter(Boolean));
  const filter = (name: string, value: string): void =>
    navigate(amend(route, { [name]: value, page: null }));

  return (
    <>
      <SearchBox label="Search tasks" route={route} />
      <ProjectFilter
        value={route.params.project ?? ""}
        seen={tasks.map((task) => task.project)}
        onChoose={(value) => filter("project", value)}
      />
      <Select
        aria-label="State"
        value={state}
        choices={["", ...STATES].map((value) => ({
          value,
          label: capitalize(value || "any state"),
        }))}
        onChoose={(value) => filter("state", value)}
      />
      <Select
        aria-label="Owner"
        value={owner}
        choices={["", ...owners].map((value) => ({ value, label: value || "Any owner" }))}
        onChoose={(value) => filter("owner", value)}
      />
      {(nodes.length > 1 || node) && (
        <Select
          aria-label="Node"
          value={node}
          choices={[
            { value: "", label: "Any node" },
            ...sortNodes(nodes).map(({ id, name }) => ({ value: String(id), label: name })),
          ]}
          onChoose={(value) => filter("node", value)}
        />
      )}
    </>
  );
}

function Pager({ route, page, total }: { route: Route; page: number; total: number }): VNode {
  const first = (page - 1) * PAGE_SIZE + 1;
  const last = Math.min(page * PAGE_SIZE, total);
  return (
    <nav class="pager" aria-label="Pages">
      <span class="muted">
        {formatCount(first)}–{formatCount(last)} of {formatCount(total)}
      </span>
      <Button label="Newer" href={amend(route, { page: page - 1 })} disabled={page === 1} />
      <Button label="Older" href={amend(route, { page: page + 1 })} disabled={last === total} />
    </nav>
  );
}

export function TasksPage({ route }: { route: Route }): VNode {
  const { search, state, owner, node, project, pick } = route.params;
  const page = parseId(route.params.page) || 1;
  const picks = parsePicks(pick);
  const query = {
    search: search?.trim(),
    state,
    owner,
    node,
    project,
    offset: (page - 1) * PAGE_SIZE,
  };
  const list = useResource<TaskPage>(withQuery("tasks", { ...query, limit: PAGE_SIZE }), {
    keepsPrevious: true,
    poll: ({ tasks }) =>
      Math.max(BUSY_POLL_MS, pollDelay(tasks.flatMap((task) => task.latest_runs)) ?? IDLE_POLL_MS),
  });
  const nodes = (useResource<NodeList>("nodes").data?.nodes ?? []).filter(
    ({ state }) => state !== "waiting",
  );
  useTitle("Tasks");

  const setPicks = (runs: number[]): void =>
    navigate(amend(route, { pick: runs.join(",") }), { replace: true });
  const onDeleted = (task: Task): void => {
    setPicks(picks.filter((run) => !task.runs.includes(run)));
    list.reload();
  };

  const isFiltered = Boolean(search || state || owner || node || project) || page > 1;
  if (list.data?.total === 0 && !isFiltered && !list.isStale) return <FirstSteps />;
  return (
    <Loaded resource={list}>
      {({ tasks, total }) => (
        <>
          <header class="page-header">
            <h1>Tasks</h1>
          </header>
          <StorageWarnings />
          <div class="card task-list">
            <div class="toolbar">
              <Filters route={route} tasks={tasks} nodes={nodes} />
              <PickBar picks={picks} onClear={() => setPicks([])} />
            </div>
            {tasks.length > 0 ? (
              <TaskTable
                tasks={tasks}
                picks={picks}
                hasNodeColumn={nodes.length > 1}
                node={parseId(node)}
                onPick={(run) => setPicks(togglePick(picks, run))}
                onChanged={list.reload}
                onDeleted={onDeleted}
              />
            ) : (
              <Empty title="No task matches">
                <a href={href("tasks", { pick })}>Show all tasks</a>
              </Empty>
            )}
          </div>
          {total > PAGE_SIZE && tasks.length > 0 && (
            <Pager route={route} page={page} total={total} />
          )}
        </>
      )}
    </Loaded>
  );
}
