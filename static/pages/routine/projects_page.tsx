import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { DiskUse, Project, ProjectList, Storage } from "../../api/routine";
import { ActionsHeading } from "../../components/actions_heading";
import { Button } from "../../components/button";
import { FormDialog } from "../../components/form_dialog";
import { NameDialog } from "../../components/name_dialog";
import { Empty, Loaded } from "../../components/states";
import { useLogin } from "../../hooks/contexts";
import { useResource } from "../../hooks/use_resource";
import { useTitle } from "../../hooks/use_route";
import { formatBytes, formatCount, plural, UNKNOWN } from "../../logic/format";
import { retentionText } from "../../logic/retention";
import { href } from "../../logic/route";

const UNUSED: DiskUse = { runs: 0, bytes: 0, pinned_runs: 0, pinned_bytes: 0 };

interface RowProps {
  project: Project;
  onChanged: () => void;
}

function ProjectActions({ project, onChanged }: RowProps): VNode {
  const { api } = useLogin();
  const [dialog, setDialog] = useState<"rename" | "delete">();
  const path = `projects/${project.id}`;
  const close = (): void => setDialog(undefined);
  return (
    <>
      <Button look="icon" icon="rename" label="Rename" onClick={() => setDialog("rename")} />
      <Button look="icon" icon="trash" label="Delete" onClick={() => setDialog("delete")} />
      {dialog === "rename" && (
        <NameDialog
          title={`Rename “${project.name}”`}
          action="Rename"
          initial={project.name}
          help="A script that still gives the old name will make a new project."
          onSubmit={(name) =>
            api(path, { method: "PATCH", body: { name } }).then(onChanged).then(close)
          }
          onClose={close}
        />
      )}
      {dialog === "delete" && (
        <FormDialog
          title={`Delete the project “${project.name}”?`}
          action="Delete"
          look="danger"
          onSubmit={() => api(path, { method: "DELETE" }).then(onChanged).then(close)}
          onClose={close}
        >
          No task is deleted. {plural(project.tasks, "task")} will then be in no project.
        </FormDialog>
      )}
    </>
  );
}

function ProjectRow({ storage, ...props }: RowProps & { storage: Storage | undefined }): VNode {
  const { name, tasks, owner, can_manage } = props.project;
  const use = storage && (storage.projects.find((each) => each.name === name) ?? UNUSED);
  const canLaunch = useLogin().user.role !== "viewer";
  return (
    <tr>
      <td>
        <div class="task-name">
          <a href={href("tasks", { project: name })} title={name}>
            {name}
          </a>
        </div>
      </td>
      <td class="col-amount numeric">{formatCount(tasks)}</td>
      <td class="col-amount numeric from-medium">{formatCount(use?.runs)}</td>
      <td class="col-amount numeric from-medium">{formatBytes(use?.bytes)}</td>
      <td class="col-date from-wide">{owner ?? UNKNOWN}</td>
      <td class="col-actions">
        <div class="actions">
          {can_manage && <ProjectActions {...props} />}
          {canLaunch && (
            <Button
              look="icon"
              icon="plus"
              label="New task in it"
              href={href("tasks/new", { project: name })}
            />
          )}
        </div>
      </td>
    </tr>
  );
}

export function ProjectsPage(): VNode {
  const { api, user } = useLogin();
  const list = useResource<ProjectList>("projects");
  const storage = useResource<Storage>("storage");
  const [isCreating, setCreating] = useState(false);
  useTitle("Projects");

  const close = (): void => setCreating(false);
  const reload = (): void => {
    list.reload();
    storage.reload();
  };
  const create = user.role !== "viewer" && (
    <Button icon="plus" label="New project" onClick={() => setCreating(true)} />
  );
  const table = (projects: Project[]): VNode => (
    <>
      <header class="page-header">
        <h1>Projects</h1>
        {create}
      </header>
      <div class="card">
        <table class="list" aria-label="Projects">
          <thead>
            <tr>
              <th>Project</th>
              <th class="col-amount numeric">Tasks</th>
              <th class="col-amount numeric from-medium">Runs</th>
              <th class="col-amount numeric from-medium">On disk</th>
              <th class="col-date from-wide">Made by</th>
              <ActionsHeading />
            </tr>
          </thead>
          <tbody>
            {projects.map((project) => (
              <ProjectRow
                key={project.id}
                project={project}
                storage={storage.data}
                onChanged={reload}
              />
            ))}
          </tbody>
        </table>
      </div>
    </>
  );
  return (
    <>
      <Loaded resource={list}>
        {({ projects }) =>
          projects.length > 0 ? (
            table(projects)
          ) : (
            <Empty title="There are no projects yet" actions={create}>
              A project groups tasks, such as those of one product or team.
            </Empty>
          )
        }
      </Loaded>
      {storage.data && Boolean(list.data?.projects.length) && (
        <p class="muted">
          All runs on this server take {formatBytes(storage.data.bytes)}.{" "}
          {retentionText(storage.data.retention)}{" "}
          {user.role === "admin" && <a href={href("admin/storage")}>Manage storage</a>}
        </p>
      )}
      {isCreating && (
        <NameDialog
          title="New project"
          action="Create"
          onSubmit={(name) =>
            api("projects", { method: "POST", body: { name } }).then(reload).then(close)
          }
          onClose={close}
        />
      )}
    </>
  );
}
