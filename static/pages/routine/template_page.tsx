// The task form, for a template that is new or is being changed.
import type { VNode } from "preact";
import type { Template } from "../../api/routine";
import { Button } from "../../components/button";
import { Empty, Loaded } from "../../components/states";
import { useLogin, useTaskOptions } from "../../hooks/contexts";
import { useResource } from "../../hooks/use_resource";
import { useTitle } from "../../hooks/use_route";
import { href } from "../../logic/route";
import { targetOf } from "../../logic/targets";
import { initialValues, valuesFromSpec } from "../../logic/task_form";
import { TaskForm } from "../new_task/task_form";

function Editor({ template }: { template?: Template }): VNode {
  const { user } = useLogin();
  const options = useTaskOptions();
  useTitle(template?.name ?? "New template");

  if (template ? !template.can_manage : user.role === "viewer") {
    const back = <Button label="Go to the templates" href={href("templates")} />;
    return (
      <Empty title={`You cannot ${template ? "change this" : "make a"} template`} actions={back}>
        That is for {template ? template.owner : "members"} and admins.
      </Empty>
    );
  }
  return (
    <div class="new-task">
      <header class="page-header">
        <h1>
          <span class="muted">Templates /</span> {template?.name ?? "New template"}
        </h1>
      </header>
      <TaskForm
        template={template ?? "new"}
        initial={template ? valuesFromSpec(options, template.spec) : initialValues(options)}
        initialTarget={targetOf(template?.spec ?? {})}
        initialNodes={template?.nodes.map(({ id }) => id)}
        initialProject={template?.project}
      >
        {template && template.owner !== user.name && (
          <p class="muted">It stays {template.owner}'s, who can read all that you put in it.</p>
        )}
      </TaskForm>
    </div>
  );
}

export function TemplatePage({ id }: { id: number | null }): VNode {
  const template = useResource<Template>(id === null ? null : `templates/${id}`);
  if (id === null) return <Editor />;
  return <Loaded resource={template}>{(data) => <Editor template={data} />}</Loaded>;
}
