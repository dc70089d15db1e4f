// The rules of retention. They are saved only by way of a preview of what they would remove.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ExpiredRun, Retention, RetentionPreview } from "../../api/routine";
import { Button } from "../../components/button";
import { Field } from "../../components/field";
import { FormDialog } from "../../components/form_dialog";
import { ProblemNotice, Problems } from "../../components/notice";
import { Panel } from "../../components/panel";
import { useLogin } from "../../hooks/contexts";
import { useAction } from "../../hooks/use_action";
import { formatBytes, formatCount, formatDate, plural } from "../../logic/format";
import { retentionText, retentionValues } from "../../logic/retention";
import { runHref, withQuery } from "../../logic/route";

const FIELDS = [
  { name: "max_age_days", label: "Age limit", help: "In days, such as 90." },
  { name: "max_size_mb", label: "Size limit", help: "Of all runs, such as 20 GB." },
] as const;

function ExpiredRuns({ runs }: { runs: ExpiredRun[] }): VNode {
  return (
    <div class="scroller expired-runs">
      <table class="compact-list" aria-label="Runs that would go">
        <thead>
          <tr>
            <th>Run</th>
            <th class="col-date">Ended</th>
            <th class="col-amount numeric">Size</th>
            <th class="col-amount">Limit</th>
          </tr>
        </thead>
        <tbody>
          {runs.map(({ id, name, number, ended_at, size_bytes, reason }) => (
            <tr key={id}>
              <td title={name}>
                <a href={runHref(id)} target="_blank" rel="noreferrer">
                  {name}, run {number}
                </a>
              </td>
              <td>{formatDate(ended_at)}</td>
              <td class="numeric">{formatBytes(size_bytes)}</td>
              <td>{reason}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Consequences({ preview }: { preview: RetentionPreview }): VNode {
  const { runs, tasks, bytes, oldest } = preview;
  return (
    <>
      <p>{retentionText(preview.retention)}</p>
      <Problems problems={preview.warnings} tone="warning" />
      {runs === 0 ? (
        <p>No run would be removed now.</p>
      ) : (
        <>
          <p>
            <strong>
              {plural(runs, "run")} ({formatBytes(bytes)}) would be removed now, for good
            </strong>
            {tasks > 0 && `, along with ${plural(tasks, "task")} left without runs`}.{" "}
            {formatBytes(preview.kept_bytes)} would stay.{" "}
            {oldest.length < runs && `These are the oldest ${formatCount(oldest.length)}.`}
          </p>
          <ExpiredRuns runs={oldest} />
        </>
      )}
    </>
  );
}

export function RetentionPanel(props: { retention: Retention; onChanged: () => void }): VNode {
  const { api } = useLogin();
  const { isBusy, problem, perform } = useAction();
  const [values, setValues] = useState(retentionValues(props.retention));
  const [preview, setPreview] = useState<RetentionPreview>();

  const look = (event: Event): void => {
    event.preventDefault();
    perform(async () => setPreview(await api(withQuery("storage/preview", values))));
  };
  const save = async (body: Retention): Promise<void> => {
    setValues(retentionValues(await api("storage/retention", { method: "PATCH", body })));
    setPreview(undefined);
    props.onChanged();
  };
  return (
    <Panel title="Retention">
      <p>{retentionText(props.retention)}</p>
      <form class="retention-form" onSubmit={look}>
        {FIELDS.map(({ name, label, help }) => (
          <Field key={name} name={name} label={label} help={help} problem={problem}>
            {(control) => (
              <input
                {...control}
                placeholder="No limit"
                value={values[name]}
                onInput={(event) => setValues({ ...values, [name]: event.currentTarget.value })}
              />
            )}
          </Field>
        ))}
        {problem && !problem.field && <ProblemNotice tone="danger" problem={problem} />}
        <p class="muted">
          Pinned and unfinished runs are always spared, and so is the latest run of a task with a
          schedule. A task goes with its last run.
        </p>
        <div class="actions">
          <Button look="primary" label="Preview…" disabled={isBusy} />
        </div>
      </form>
      {preview && (
        <FormDialog
          title="Apply these limits?"
          action={preview.runs > 0 ? `Save and remove ${plural(preview.runs, "run")}` : "Save"}
          look={preview.runs > 0 ? "danger" : "primary"}
          onSubmit={() => save(preview.retention)}
          onClose={() => setPreview(undefined)}
        >
          {() => <Consequences preview={preview} />}
        </FormDialog>
      )}
    </Panel>
  );
}
