// What users add to a run: tags, a note and a work count.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Run } from "../api/types";
import { useLogin } from "../hooks/contexts";
import { useAction } from "../hooks/use_action";
import { labelLines } from "../logic/labels";
import { href } from "../logic/route";
import { Button } from "./button";
import { Dialog } from "./dialog";
import { Field, useFormFocus } from "./field";
import { ProblemNotice } from "./notice";
import { LabelLinks } from "./run_labels";

const FIELDS = [
  { name: "note", label: "Note", help: "What is different about this run. Everyone can read it." },
  { name: "tags", label: "Tags", help: "Separated by commas. The task search finds them." },
  { name: "labels", label: "Labels", help: "One KEY=VALUE on each line, as in branch=main." },
  { name: "work_count", label: "Work count", help: "How much work one execution did." },
  { name: "work_unit", label: "Work unit", help: "What that counts, such as requests." },
] as const;

const LINES: Record<string, number> = { note: 4, labels: 2 };

type Values = Record<(typeof FIELDS)[number]["name"], string>;

function valuesOf({ note, tags, labels, work }: Run): Values {
  return {
    note: note ?? "",
    tags: tags.join(", "),
    labels: labelLines(labels),
    work_count: String(work?.count ?? ""),
    work_unit: work?.unit ?? "",
  };
}

/** Each leads to the tasks that have it. */
export function TagLinks({ tags }: { tags: string[] }): VNode | null {
  if (tags.length === 0) return null;
  return (
    <span class="user-tags">
      {tags.map((tag) => (
        <a key={tag} class="tag" dir="auto" title={tag} href={href("tasks", { search: tag })}>
          {tag}
        </a>
      ))}
    </span>
  );
}

/** On one line, with the whole on hover. */
export function NoteLine({ note }: { note: string | null }): VNode | null {
  if (!note) return null;
  return (
    <span class="note-line" title={note}>
      <bdi>{note}</bdi>
    </span>
  );
}

/** A run's labels, tags and note, on a line of their own. */
export function RemarksLine({ run, tags = run.tags }: { run: Run; tags?: string[] }): VNode | null {
  const { labels, note } = run;
  if (tags.length === 0 && !note && Object.keys(labels).length === 0) return null;
  return (
    <p class="remarks-line">
      <LabelLinks run={run} />
      <TagLinks tags={tags} />
      <NoteLine note={note} />
    </p>
  );
}

interface Props {
  run: Run;
  onChanged: () => void;
}

function RemarksDialog({ run, onChanged, onClose }: Props & { onClose: () => void }): VNode {
  const { api } = useLogin();
  const { isBusy, problem, perform } = useAction();
  const form = useFormFocus(problem);
  const [initial] = useState(valuesOf(run));
  const [values, setValues] = useState(initial);

  // Only what was edited is sent, so that someone else's change to the rest is kept.
  const save = async (): Promise<void> => {
    const edited = FIELDS.filter(({ name }) => values[name] !== initial[name]);
    const body = Object.fromEntries(edited.map(({ name }) => [name, values[name]]));
    await api(`runs/${run.id}`, { method: "PATCH", body });
    onChanged();
    onClose();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const isNewLine =
      event.target instanceof HTMLTextAreaElement && !event.ctrlKey && !event.metaKey;
    if (event.key !== "Enter" || event.isComposing || isNewLine) return;
    event.preventDefault();
    perform(save);
  };

  const confirm = (
    <Button look="primary" label="Save" disabled={isBusy} onClick={() => perform(save)} />
  );
  return (
    <Dialog title={`Notes on run ${run.number}`} confirm={confirm} onClose={onClose}>
      <form ref={form} class="remarks-form" onKeyDown={onKeyDown}>
        {FIELDS.map(({ name, label, help }) => (
          <Field key={name} name={name} label={label} help={help} problem={problem}>
            {(control) => {
              const shared = {
                ...control,
                dir: "auto" as const,
                value: values[name],
                onInput: ({ currentTarget: { value } }: { currentTarget: { value: string } }) =>
                  setValues((old) => ({ ...old, [name]: value })),
              };
              const rows = LINES[name];
              return rows ? <textarea {...shared} rows={rows} /> : <input {...shared} />;
            }}
          </Field>
        ))}
        {problem && !problem.field && <ProblemNotice tone="danger" problem={problem} />}
      </form>
    </Dialog>
  );
}

/** For those who may change the run. */
export function RemarksButton({
  look,
  ...props
}: Props & { look: "plain" | "icon" }): VNode | null {
  const [isOpen, setOpen] = useState(false);
  if (!props.run.can_manage) return null;
  const label = look === "icon" ? `Notes on run ${props.run.number}` : "Notes";
  return (
    <>
      <Button
        look={look}
        icon="note"
        label={label}
        title="Edit its note, tags, labels and work count"
        onClick={() => setOpen(true)}
      />
      {isOpen && <RemarksDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
