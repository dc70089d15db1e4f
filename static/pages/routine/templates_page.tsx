import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Template, TemplateList } from "../../api/routine";
import { AnalysisTag } from "../../components/analysis_tag";
import { Button } from "../../components/button";
import { FormDialog } from "../../components/form_dialog";
import { LongName } from "../../components/long_name";
import { NameDialog } from "../../components/name_dialog";
import { ProjectTag } from "../../components/project_field";
import { SearchBox } from "../../components/search_box";
import { Empty, Loaded } from "../../components/states";
import { useLogin } from "../../hooks/contexts";
import { useResource } from "../../hooks/use_resource";
import { useTitle } from "../../hooks/use_route";
import { formatDate } from "../../logic/format";
import { href, type Route } from "../../logic/route";

const SCRIPTS_REMARK = "Scripts that name it will fail until they are changed.";

interface RowProps {
  template: Template;
  onChanged: () => void;
}

function TemplateActions({ template, onChanged }: RowProps): VNode {
  const { api } = useLogin();
  const [dialog, setDialog] = useState<"rename" | "delete">();
  const path = `templates/${template.id}`;
  const close = (): void => setDialog(undefined);
  return (
    <>
      <Button look="icon" icon="edit" label="Change" href={href(path)} />
      <Button look="icon" icon="rename" label="Rename" onClick={() => setDialog("rename")} />
      <Button look="icon" icon="trash" label="Delete" onClick={() => setDialog("delete")} />
      {dialog === "rename" && (
        <NameDialog
          title={`Rename “${template.name}”`}
          action="Rename"
          initial={template.name}
          help={SCRIPTS_REMARK}
          onSubmit={(name) =>
            api(path, { method: "PATCH", body: { name } }).then(onChanged).then(close)
          }
          onClose={close}
        />
      )}
      {dialog === "delete" && (
        <FormDialog
          title={`Delete the template “${template.name}”?`}
          action="Delete"
          look="danger"
          onSubmit={() => api(path, { method: "DELETE" }).then(onChanged).then(close)}
          onClose={close}
        >
          The tasks that were made from it stay. {SCRIPTS_REMARK}
        </FormDialog>
      )}
    </>
  );
}

function TemplateRow({ template, onChanged }: RowProps): VNode {
  const { id, name, owner, changed_by } = template;
  const nodes = template.nodes.map((node) => node.name).join(", ");
  const canUse = useLogin().user.role !== "viewer";
  return (
    <tr>
      <td>
        <div class="task-name">
          <span title={name}>{name}</span>
          <AnalysisTag spec={template.spec} />
          <ProjectTag project={template.project} />
        </div>
        <div class="muted">
          <LongName name={template.target} />
        </div>
      </td>
      <td class="col-date from-medium" title={nodes}>
        {nodes || <span class="muted">The default</span>}
      </td>
      <td class="col-owner from-medium">{owner}</td>
      <td class="col-date from-wide">
        {formatDate(template.changed_at)}
        <div class="muted">{changed_by !== owner && `by ${changed_by}`}</div>
      </td>
      <td class="col-actions col-uses">
        <div class="actions">
          {template.can_manage && <TemplateActions template={template} onChanged={onChanged} />}
          {canUse && <Button label="Use" href={href("tasks/new", { template: id })} />}
        </div>
      </td>
    </tr>
  );
}

function search(templates: Template[], text: string = ""): Template[] {
  const words = text.toLowerCase().split(/\s+/);
  return templates.filter(({ name, target, owner, project }) => {
    const all = [name, target, owner, project].join("\n").toLowerCase();
    return words.every((word) => all.includes(word));
  });
}

function TemplateTable(props: { templates: Template[]; onChanged: () => void }): VNode {
  if (props.templates.length === 0) {
    return (
      <Empty title="No template matches">
        <a href={href("templates")}>Show all templates</a>
      </Empty>
    );
  }
  return (
    <table class="list" aria-label="Templates">
      <thead>
        <tr>
          <th>Template</th>
          <th class="col-date from-medium">Nodes</th>
          <th class="col-owner from-medium">Owner</th>
          <th class="col-date from-wide">Changed</th>
          <th class="col-actions col-uses">
            <span class="for-readers">Actions</span>
          </th>
        </tr>
      </thead>
      <tbody>
        {props.templates.map((template) => (
          <TemplateRow key={template.id} template={template} onChanged={props.onChanged} />
        ))}
      </tbody>
    </table>
  );
}

export function TemplatesPage({ route }: { route: Route }): VNode {
  const canCreate = useLogin().user.role !== "viewer";
  const list = useResource<TemplateList>("templates");
  useTitle("Templates");

  const create = canCreate && (
    <Button icon="plus" label="New template" href={href("templates/new")} />
  );
  return (
    <Loaded resource={list}>
      {({ templates }) =>
        templates.length === 0 ? (
          <Empty title="There are no templates yet" actions={create}>
            A template keeps a task's settings under a name, for the form and for{" "}
            <code>perfboard submit --template</code>.
          </Empty>
        ) : (
          <>
            <header class="page-header">
              <h1>Templates</h1>
              {create}
            </header>
            <div class="card">
              <div class="toolbar">
                <SearchBox label="Search templates" route={route} />
              </div>
              <TemplateTable
                templates={search(templates, route.params.search)}
                onChanged={list.reload}
              />
            </div>
          </>
        )
      }
    </Loaded>
  );
}
