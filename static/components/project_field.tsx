import type { VNode } from "preact";
import { useId } from "preact/hooks";
import { NO_PROJECT, type ProjectList } from "../api/routine";
import type { Problem } from "../api/types";
import { useResource } from "../hooks/use_resource";
import { href } from "../logic/route";
import { Field } from "./field";
import { Select } from "./select";

interface Props {
  value: string;
  problem: Problem | undefined;
  onChange: (value: string) => void;
}

/** Offers the projects that there are, and takes the name of a new one too. */
export function ProjectField({ value, problem, onChange }: Props): VNode {
  const list = useId();
  const projects = useResource<ProjectList>("projects").data?.projects;
  const typed = value.trim().toLowerCase();
  const isNew = typed && projects?.every(({ name }) => name.toLowerCase() !== typed);
  const help = isNew ? "This makes a new project." : "";
  return (
    <Field name="project" label="Project" help={help} problem={problem}>
      {(control) => (
        <>
          <input
            {...control}
            dir="auto"
            list={list}
            placeholder="None. Pick one, or type a new name"
            autocomplete="off"
            value={value}
            onInput={(event) => onChange(event.currentTarget.value)}
          />
          <datalist id={list}>
            {projects?.map(({ id, name }) => (
              <option key={id} value={name} />
            ))}
          </datalist>
        </>
      )}
    </Field>
  );
}

interface FilterProps {
  value: string;
  /** The projects of the tasks in sight, which may be newer than the list of all. */
  seen: (string | null)[];
  onChoose: (value: string) => void;
}

export function ProjectFilter({ value, seen, onChoose }: FilterProps): VNode | null {
  const listed = useResource<ProjectList>("projects").data?.projects.map(({ name }) => name) ?? [];
  const all = [...listed, ...seen, value].filter((name) => name && name !== NO_PROJECT);
  if (all.length === 0 && !value) return null;
  const choices = [
    { value: "", label: "Any project" },
    ...[...new Set(all.map(String))].map((name) => ({ value: name, label: name })),
    { value: NO_PROJECT, label: "No project" },
  ];
  return <Select aria-label="Project" choices={choices} value={value} onChoose={onChoose} />;
}

/** Leads to the project's tasks. */
export function ProjectTag({ project }: { project: string | null }): VNode | null {
  if (!project) return null;
  return (
    <a
      class="tag project-tag"
      dir="auto"
      title={`Project ${project}`}
      href={href("tasks", { project })}
    >
      {project}
    </a>
  );
}
