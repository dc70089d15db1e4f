import type { VNode } from "preact";
import { useId, useState } from "preact/hooks";
import type { UploadOptions } from "../../api/uploads";
import { Button } from "../../components/button";
import { Dialog } from "../../components/dialog";
import { Field, useFormFocus } from "../../components/field";
import { Icon } from "../../components/icon";
import { ProblemNotice } from "../../components/notice";
import { useResource } from "../../hooks/use_resource";
import { navigate } from "../../hooks/use_route";
import { formatBytes } from "../../logic/format";
import { compareHref, runHref } from "../../logic/route";
import { type Item, useUploads } from "./use_uploads";

interface RowProps {
  item: Item;
  /** Absent while files are sent. */
  onRemove?: () => void;
  onOpen: () => void;
}

function FileRow({ item: { file, share, run, problem }, onRemove, onOpen }: RowProps): VNode {
  const isChecking = share === 1;
  return (
    <li>
      <div>
        <bdi title={file.name}>{file.name}</bdi>
        <span class="muted">{isChecking ? "Reading…" : formatBytes(file.size)}</span>
        {run && (
          <a href={runHref(run.id)} aria-label={`Open ${file.name}`} onClick={onOpen}>
            <Icon name="check" /> Open
          </a>
        )}
        {!run && onRemove && (
          <Button look="icon" icon="close" label={`Leave out ${file.name}`} onClick={onRemove} />
        )}
      </div>
      {share !== undefined && (
        <progress key={isChecking} aria-label={file.name} value={isChecking ? undefined : share} />
      )}
      {problem && <ProblemNotice tone="danger" problem={problem} />}
    </li>
  );
}

/** Where uploads that have all arrived lead: to their trend, their comparison, or the last one. */
function nextStep(items: Item[]): { label: string; href: string } | null {
  const runs = items.flatMap(({ run }) => run ?? []);
  const [first, second] = runs;
  const last = runs.at(-1);
  if (!first || !last || runs.length < items.length) return null;
  if (last.series && second) return { label: "Show the trend", href: runHref(last.id, "history") };
  if (second === last) return { label: "Compare the two", href: compareHref(first.id, last.id) };
  return { label: "Open the last", href: runHref(last.id) };
}

interface Props {
  files: File[];
  onAdd: (files: File[]) => void;
  onRemove: (file: File) => void;
  onClose: () => void;
}

export function UploadDialog({ files, onAdd, onRemove, onClose }: Props): VNode {
  const options = useResource<UploadOptions>("upload-options");
  const { items, isBusy, problem, send } = useUploads(files);
  const [fields, setFields] = useState({ series: "", label: "" });
  const form = useFormFocus(problem);
  const seriesList = useId();
  const next = nextStep(items);

  const leaveFor = (href: string): void => {
    onClose();
    navigate(href);
  };
  const upload = async (): Promise<void> => {
    if (!options.data) return;
    const [run] = await send(fields, options.data.limit_bytes);
    if (run && items.length === 1) leaveFor(runHref(run.id));
  };
  const onChoose = ({ currentTarget: input }: { currentTarget: HTMLInputElement }): void => {
    onAdd([...(input.files ?? [])]);
    input.value = "";
  };
  const bind = (name: keyof typeof fields) => ({
    value: fields[name],
    disabled: isBusy || next !== null,
    onInput: ({ currentTarget: { value } }: { currentTarget: { value: string } }) =>
      setFields((old) => ({ ...old, [name]: value })),
  });

  const confirm = (
    <Button
      look="primary"
      label={next?.label ?? "Upload"}
      disabled={isBusy || items.length === 0 || !options.data}
      onClick={next ? () => leaveFor(next.href) : upload}
    />
  );
  const isAnyKept = items.some(({ run }) => run) && !isBusy;
  return (
    <Dialog
      title="Upload runs or profiles"
      confirm={confirm}
      dismissal={isAnyKept ? "Close" : undefined}
      onClose={onClose}
    >
      <form
        ref={form}
        class="upload-form"
        onSubmit={(event) => {
          event.preventDefault();
          upload();
        }}
      >
        <label class="drop-zone">
          <input type="file" multiple class="for-readers" onChange={onChoose} />
          <span>
            Drop files here, or <span class="link-button">choose files</span>
          </span>
          <span class="muted">
            Run files, perf.data, perf script text, pprof or folded stacks
            {options.data && `, up to ${formatBytes(options.data.limit_bytes)} each`}
          </span>
        </label>
        {options.error && <ProblemNotice tone="danger" problem={options.error.problem} />}
        {items.length > 0 && (
          <ul class="upload-files" aria-label="Files" aria-live="polite">
            {items.map((item) => (
              <FileRow
                key={item.file}
                item={item}
                onRemove={isBusy ? undefined : () => onRemove(item.file)}
                onOpen={onClose}
              />
            ))}
          </ul>
        )}
        <Field
          name="series"
          label="Series"
          help="Optional. Uploads of one series join one trend."
          problem={problem}
        >
          {(control) => <input {...control} {...bind("series")} dir="auto" list={seriesList} />}
        </Field>
        <datalist id={seriesList}>
          {options.data?.series.map((name) => (
            <option key={name} value={name} />
          ))}
        </datalist>
        <Field
          name="label"
          label="Labels"
          help="Optional. One KEY=VALUE on each line. Everyone can read a run, source included."
          problem={problem}
        >
          {(control) => (
            <textarea {...control} {...bind("label")} rows={2} placeholder="branch=main" />
          )}
        </Field>
      </form>
    </Dialog>
  );
}
