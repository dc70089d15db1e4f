import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { Task } from "../api/types";
import { Loaded, Loading, NotFound } from "../components/states";
import { useLogin } from "../hooks/contexts";
import { useResource } from "../hooks/use_resource";
import { navigate } from "../hooks/use_route";
import { compareHref, href, parseId, type Route, runHref } from "../logic/route";
import { AccountPage } from "../pages/account/account_page";
import { AdminPage } from "../pages/admin/admin_page";
import { ComparePage } from "../pages/compare/compare_page";
import { NewTaskPage } from "../pages/new_task/new_task_page";
import { NodePage } from "../pages/nodes/node_page";
import { NodesPage } from "../pages/nodes/nodes_page";
import { ProjectsPage } from "../pages/routine/projects_page";
import { SchedulesPage } from "../pages/routine/schedules_page";
import { TemplatePage } from "../pages/routine/template_page";
import { TemplatesPage } from "../pages/routine/templates_page";
import { RunPage } from "../pages/run/run_page";
import { TasksPage } from "../pages/tasks/tasks_page";

function Redirect({ to }: { to: string }): VNode {
  useEffect(() => navigate(to, { replace: true }), [to]);
  return <Loading />;
}

/** A link to a task leads to its latest run. */
function TaskRedirect({ id }: { id: number }): VNode {
  const task = useResource<Task>(`tasks/${id}`);
  return <Loaded resource={task}>{(data) => <Redirect to={runHref(data.latest_run.id)} />}</Loaded>;
}

export function Page({ route }: { route: Route }): VNode {
  const [section, item] = route.path;
  const id = parseId(item);
  const { viewedRuns } = useLogin();

  if (viewedRuns && section !== "runs" && section !== "compare") {
    return <Redirect to={viewedRuns > 1 ? compareHref(1, 2) : runHref(1)} />;
  }
  switch (section) {
    case undefined:
    case "setup":
      return <Redirect to={href("tasks")} />;
    case "tasks":
      if (item === undefined) return <TasksPage route={route} />;
      if (item === "new") return <NewTaskPage route={route} />;
      return id === null ? <NotFound /> : <TaskRedirect id={id} />;
    case "runs":
      return id === null ? <NotFound /> : <RunPage id={id} route={route} />;
    case "schedules":
      return <SchedulesPage route={route} />;
    case "templates":
      if (item === undefined) return <TemplatesPage route={route} />;
      return id === null && item !== "new" ? <NotFound /> : <TemplatePage id={id} />;
    case "projects":
      return <ProjectsPage />;
    case "nodes":
      return item === undefined ? <NodesPage route={route} /> : <NodePage id={item} />;
    case "account":
      return <AccountPage />;
    case "admin":
      return <AdminPage route={route} />;
    case "compare":
      return <ComparePage route={route} />;
    default:
      return <NotFound />;
  }
}
