import type { VNode } from "preact";
import type { Run } from "../api/types";
import { formatDate, joinFacts } from "../logic/format";
import { shortValue } from "../logic/labels";
import { runHref } from "../logic/route";

interface Props {
  run: Run;
  /** Where a label leads. By default, to the runs of the task that have it. */
  hrefOf?: (key: string, value: string) => string;
}

export function LabelLinks({ run, hrefOf }: Props): VNode | null {
  const labels = Object.entries(run.labels);
  if (labels.length === 0) return null;
  return (
    <span class="user-tags run-labels">
      {labels.map(([key, value]) => (
        <a
          key={key}
          class="tag"
          title={`${key}=${value}`}
          href={hrefOf?.(key, value) ?? runHref(run.id, "history", { label: `${key}=${value}` })}
        >
          <bdi class="muted">{key}</bdi> <bdi>{shortValue(value)}</bdi>
        </a>
      ))}
    </span>
  );
}

/** "Uploaded by ci, today 12:00 · Recorded on builder, 17 May". */
export function uploadText({ upload, created_at, started_at }: Run): string {
  if (!upload) return "";
  const place = upload.host ? ` on ${upload.host},` : "";
  return joinFacts(
    `Uploaded by ${upload.user}, ${formatDate(created_at)}`,
    started_at !== null && `Recorded${place} ${formatDate(started_at)}`,
  );
}

export function UploadTag({ run }: { run: Run }): VNode | null {
  if (!run.upload) return null;
  return (
    <span class="tag" title={joinFacts(uploadText(run), run.upload.file)}>
      uploaded
    </span>
  );
}
