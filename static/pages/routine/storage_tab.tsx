import type { VNode } from "preact";
import { NO_PROJECT, type Storage } from "../../api/routine";
import { Bar } from "../../components/labels";
import { ProblemNotice, Problems } from "../../components/notice";
import { Panel, Stat } from "../../components/panel";
import { Loaded } from "../../components/states";
import { useLogin } from "../../hooks/contexts";
import { useResource } from "../../hooks/use_resource";
import { formatBytes, formatCount, formatShare, joinFacts, plural } from "../../logic/format";
import { BYTES_PER_MB } from "../../logic/retention";
import { href } from "../../logic/route";
import { RetentionPanel } from "./retention_panel";

const POLL_MS = 2000;

function Totals({ storage }: { storage: Storage }): VNode {
  const { bytes, unfinished_bytes, disk_bytes } = storage;
  const limit = (storage.retention.max_size_mb ?? 0) * BYTES_PER_MB;
  return (
    <dl class="card stats">
      <Stat label="Runs on disk" value={formatBytes(bytes)}>
        {joinFacts(
          plural(storage.runs, "run"),
          limit > 0 && `${formatShare(bytes / limit)} of the limit`,
          unfinished_bytes > 0 && `${formatBytes(unfinished_bytes)} still recording`,
        )}
      </Stat>
      <Stat label="Pinned" value={formatBytes(storage.pinned_bytes)}>
        {plural(storage.pinned_runs, "run")}
      </Stat>
      <Stat label="Catalog" value={formatBytes(storage.catalog_bytes)}>
        tasks, program output and the audit log
      </Stat>
      <Stat label="Free space" value={formatBytes(storage.free_bytes)}>
        {disk_bytes !== null && `of ${formatBytes(disk_bytes)}`}
      </Stat>
    </dl>
  );
}

function ByProject({ storage }: { storage: Storage }): VNode {
  if (storage.projects.length === 0) return <p class="muted">There are no runs yet.</p>;
  return (
    <table class="compact-list" aria-label="Disk use by project">
      <thead>
        <tr>
          <th>Project</th>
          <th class="col-amount numeric">Runs</th>
          <th class="col-amount numeric from-medium">Pinned</th>
          <th class="col-amount numeric">On disk</th>
          <th class="col-amount from-wide">
            <span class="for-readers">Share</span>
          </th>
        </tr>
      </thead>
      <tbody>
        {storage.projects.map(({ name, runs, bytes, pinned_bytes }) => (
          <tr key={name}>
            <td title={name ?? undefined}>
              <a href={href("tasks", { project: name ?? NO_PROJECT })}>
                {name ?? <i>No project</i>}
              </a>
            </td>
            <td class="numeric">{formatCount(runs)}</td>
            <td class="numeric from-medium">{formatBytes(pinned_bytes)}</td>
            <td class="numeric">{formatBytes(bytes)}</td>
            <td class="from-wide">
              <Bar share={bytes / storage.bytes} look="soft" />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function StorageTab(): VNode {
  const resource = useResource<Storage>("storage", { poll: () => POLL_MS });
  return (
    <Loaded resource={resource}>
      {(storage) => (
        <>
          <Problems problems={storage.warnings} tone="warning" />
          <Totals storage={storage} />
          <div class="storage-columns">
            <RetentionPanel retention={storage.retention} onChanged={resource.reload} />
            <Panel title="By project">
              <ByProject storage={storage} />
            </Panel>
          </div>
        </>
      )}
    </Loaded>
  );
}

/** The same warnings on another page, since they threaten everyone's next run. */
export function StorageWarnings(): VNode {
  const { role } = useLogin().user;
  const warnings = useResource<Storage>(role === "viewer" ? null : "storage").data?.warnings ?? [];
  return (
    <>
      {warnings.map((warning) => (
        <ProblemNotice key={warning.kind} tone="warning" problem={warning}>
          {role === "admin" && (
            <>
              {" "}
              <a href={href("admin/storage")}>Manage storage</a>
            </>
          )}
        </ProblemNotice>
      ))}
    </>
  );
}
