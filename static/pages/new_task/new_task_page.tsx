import type { VNode } from "preact";
import type { Task, TaskPage } from "../../api/types";
import { Notice } from "../../components/notice";
import { Select } from "../../components/select";
import { Empty, Loaded } from "../../components/states";
import { useLogin, useTaskOptions } from "../../hooks/contexts";
import { useResource } from "../../hooks/use_resource";
import { navigate, useTitle } from "../../hooks/use_route";
import { formatDate, joinFacts } from "../../logic/format";
import { amend, parseId, type Route, withQuery } from "../../logic/route";
import { targetOf } from "../../logic/targets";
import {
  hiddenVariables,
  initialValues,
  launchObstacle,
  valuesFromSpec,
} from "../../logic/task_form";
import { TaskForm } from "./task_form";

const RECENT_TASKS = 10;

/** Offers the settings of the user's recent tasks. */
function StartFrom({ route, current }: { route: Route; current: Task | undefined }): VNode | null {
  const { user } = useLogin();
  const path = withQuery("tasks", { owner: user.name, limit: RECENT_TASKS });
  const recent = useResource<TaskPage>(path).data?.tasks ?? [];
  const tasks =
    current && !recent.some(({ id }) => id === current.id) ? [current, ...recent] : recent;
  if (tasks.length === 0) return null;

  const choices = tasks.map((task) => ({
    value: String(task.id),
    label: joinFacts(task.name, formatDate(task.created_at)),
  }));
  return (
    <div class="start-from">
      <label for="start-from">Start from</label>
      <Select
        id="start-from"
        value={route.params.from ?? ""}
        choices={[{ value: "", label: "The defaults" }, ...choices]}
        onChoose={(from) =>
          navigate(amend(route, { from, enable: null, repeat: null, node: null }), {
            replace: true,
          })
        }
      />
    </div>
  );
}

function askedNodes({ params }: Route): number[] | undefined {
  const id = parseId(params.node);
  return id === null ? undefined : [id];
}

function CopiedForm({ task, route }: { task: Task; route: Route }): VNode {
  const options = useTaskOptions();
  const enabled = options.find(
    ({ field, kind }) => kind === "switch" && field === route.params.enable,
  );
  const repeat = parseId(route.params.repeat);
  const spec = {
    ...task.spec,
    ...(enabled && { [enabled.field]: true }),
    ...(repeat && { repeat }),
  };
  const target = targetOf(task.spec);
  const hidden = hiddenVariables(task.spec);
  return (
    <TaskForm
      initial={valuesFromSpec(options, spec)}
      initialTarget={target}
      initialNodes={askedNodes(route) ?? task.nodes.map(({ id }) => id)}
    >
      {target.kind === "attach" && target.by === "pids" && (
        <Notice tone="info" title="The process ids were copied.">
          A process that has restarted since has another id. To follow it, attach by name.
        </Notice>
      )}
      {hidden.length > 0 && (
        <Notice tone="warning" title="The environment was not copied.">
          Only {task.owner} and admins see the values of {hidden.join(", ")}.
        </Notice>
      )}
    </TaskForm>
  );
}

export function NewTaskPage({ route }: { route: Route }): VNode {
  const options = useTaskOptions();
  const obstacle = launchObstacle(useLogin().user);
  const from = parseId(route.params.from);
  const earlier = useResource<Task>(from === null || obstacle ? null : `tasks/${from}`);
  useTitle("New task");

  if (obstacle) return <Empty title="You cannot start tasks">{obstacle}</Empty>;

  const analyses = options.find(({ field }) => field === "analysis")?.choices ?? [];
  const wanted = earlier.data?.spec.analysis ?? route.params.analysis;
  const analysis = analyses.find(({ value }) => value === wanted) ?? analyses[0];
  return (
    <div class="new-task">
      <header class="page-header">
        <h1>
          <span class="muted">New task /</span> {analysis?.label}
        </h1>
        <StartFrom route={route} current={earlier.data} />
      </header>
      {from === null ? (
        <TaskForm
          key={analysis?.value}
          initialTarget={targetOf({})}
          initialNodes={askedNodes(route)}
          initial={{ ...initialValues(options), analysis: analysis?.value ?? "" }}
        />
      ) : (
        <Loaded resource={earlier}>
          {(task) => <CopiedForm key={task.id} task={task} route={route} />}
        </Loaded>
      )}
    </div>
  );
}
