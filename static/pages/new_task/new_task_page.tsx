import type { VNode } from "preact";
import type { Template, TemplateList } from "../../api/routine";
import type { Task, TaskPage } from "../../api/types";
import { Notice } from "../../components/notice";
import { Select } from "../../components/select";
import { Empty, Loaded } from "../../components/states";
import { useLogin, useTaskOptions } from "../../hooks/contexts";
import { type Resource, useResource } from "../../hooks/use_resource";
import { navigate, useTitle } from "../../hooks/use_route";
import { formatDate, joinFacts } from "../../logic/format";
import { href, parseId, type Route, withQuery } from "../../logic/route";
import type { ScheduleValues } from "../../logic/schedules";
import { targetOf } from "../../logic/targets";
import {
  hiddenVariables,
  initialSpec,
  launchObstacle,
  valuesFromSpec,
  withLinked,
} from "../../logic/task_form";
import { ExampleMenu } from "./example_menu";
import { TaskForm } from "./task_form";

const RECENT_TASKS = 10;
const TEMPLATE_MARK = "template ";

/** Offers the settings of the templates, and of the user's recent tasks. */
function StartFrom({ route, current }: { route: Route; current: Task | undefined }): VNode | null {
  const { user } = useLogin();
  const path = withQuery("tasks", { owner: user.name, limit: RECENT_TASKS });
  const recent = useResource<TaskPage>(path).data?.tasks ?? [];
  const tasks =
    current && !recent.some(({ id }) => id === current.id) ? [current, ...recent] : recent;
  const templates = useResource<TemplateList>("templates").data?.templates ?? [];
  if (tasks.length + templates.length === 0) return null;

  const choices = [
    ...templates.map(({ id, name }) => ({ value: TEMPLATE_MARK + id, label: `Template: ${name}` })),
    ...tasks.map((task) => ({
      value: String(task.id),
      label: joinFacts(task.name, formatDate(task.created_at)),
    })),
  ];
  const { from = "", template } = route.params;
  const choose = (value: string): void => {
    const [task, saved] = value.split(TEMPLATE_MARK);
    const { project, when } = route.params;
    navigate(href("tasks/new", { from: task, template: saved, project, when }), { replace: true });
  };
  return (
    <div class="start-from">
      <label for="start-from">Start from</label>
      <Select
        id="start-from"
        value={template ? TEMPLATE_MARK + template : from}
        choices={[{ value: "", label: "The defaults" }, ...choices]}
        onChoose={choose}
      />
    </div>
  );
}

function askedNodes({ params }: Route): number[] | undefined {
  const id = parseId(params.node);
  return id === null ? undefined : [id];
}

function askedWhen({ params }: Route): ScheduleValues["kind"] | undefined {
  return (["once", "daily", "interval"] as const).find((kind) => kind === params.when);
}

function CopiedForm({ task, route }: { task: Task | Template; route: Route }): VNode {
  const { user } = useLogin();
  const options = useTaskOptions();
  const spec = withLinked(options, task.spec, route.params);
  const target = targetOf(spec);
  const hidden = hiddenVariables(task.spec);
  return (
    <TaskForm
      initial={valuesFromSpec(options, spec)}
      initialTarget={target}
      initialProject={route.params.project ?? task.project}
      initialWhen={askedWhen(route)}
      initialNodes={askedNodes(route) ?? task.nodes.map(({ id }) => id)}
    >
      {target.kind === "attach" && target.by === "pids" && !route.params.pids && (
        <Notice tone="info" title="The process ids were copied.">
          A process that has restarted since has another id. To follow it, attach by name.
        </Notice>
      )}
      {task.owner !== user.name && (
        <Notice tone="info" title={`These are ${task.owner}'s settings.`}>
          The task will be yours, and run with your rights.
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
  const templateId = parseId(route.params.template);
  const template = useResource<Template>(
    templateId === null || obstacle ? null : `templates/${templateId}`,
  );
  const source: Resource<Task | Template> = templateId === null ? earlier : template;
  useTitle("New task");

  if (obstacle) return <Empty title="You cannot start tasks">{obstacle}</Empty>;

  const linked = withLinked(options, initialSpec(options), route.params);
  // Another link is another form.
  const key = JSON.stringify(route.params);
  return (
    <div class="new-task">
      <header class="page-header">
        <h1>New task</h1>
        <StartFrom route={route} current={earlier.data} />
        <ExampleMenu node={askedNodes(route)?.[0]} />
      </header>
      {from === null && templateId === null ? (
        <TaskForm
          key={key}
          initialTarget={targetOf(linked)}
          initialNodes={askedNodes(route)}
          initialProject={route.params.project}
          initialWhen={askedWhen(route)}
          initial={valuesFromSpec(options, linked)}
        />
      ) : (
        <Loaded resource={source}>
          {(task) => <CopiedForm key={key} task={task} route={route} />}
        </Loaded>
      )}
    </div>
  );
}
