import type { VNode } from "preact";
import type { AuditEntry, AuditPage, ManagedUser } from "../../api/accounts";
import { Button } from "../../components/button";
import { SearchBox } from "../../components/search_box";
import { Select } from "../../components/select";
import { Empty, Loaded } from "../../components/states";
import { useResource } from "../../hooks/use_resource";
import { navigate } from "../../hooks/use_route";
import { actionChoices, dayStart } from "../../logic/accounts";
import { amend, href, parseId, type Route, withQuery } from "../../logic/route";

const PAGE_SIZE = 100;
const OUTCOMES = [
  { value: "", label: "Any outcome" },
  { value: "done", label: "Done" },
  { value: "refused", label: "Refused" },
];

const timeFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

function Filters({ route, actions }: { route: Route; actions: string[] }): VNode {
  const { user = "", action = "", outcome = "", from = "", to = "" } = route.params;
  const users = useResource<{ users: ManagedUser[] }>("users").data?.users ?? [];
  const names = new Set(["", ...users.map(({ name }) => name), user]);
  const filter = (name: string) => (value: string) =>
    navigate(amend(route, { [name]: value, page: null }));
  const day = (name: string, label: string, value: string): VNode => (
    <label class="day">
      {label}
      <input
        type="date"
        value={value}
        onChange={(event) => filter(name)(event.currentTarget.value)}
      />
    </label>
  );
  return (
    <>
      <SearchBox label="Search the log" route={route} />
      <Select
        aria-label="User"
        value={user}
        choices={[...names].map((value) => ({ value, label: value || "Anyone" }))}
        onChoose={filter("user")}
      />
      <Select
        aria-label="Action"
        value={action}
        choices={actionChoices(actions, action)}
        onChoose={filter("action")}
      />
      <Select
        aria-label="Outcome"
        value={outcome}
        choices={OUTCOMES}
        onChoose={filter("outcome")}
      />
      {day("from", "From", from)}
      {day("to", "To", to)}
    </>
  );
}

function nobodysName({ action, address, refusal }: AuditEntry): string {
  if (!address) return "the server";
  return action === "node.join" && !refusal ? "its agent" : "not logged in";
}

function EntryRow({ entry }: { entry: AuditEntry }): VNode {
  return (
    <tr>
      <td title={new Date(entry.at).toISOString()}>{timeFormat.format(entry.at)}</td>
      <td>
        {entry.user}
        <div class="muted">{entry.via ?? (!entry.user && nobodysName(entry))}</div>
      </td>
      <td class="from-medium">{entry.address}</td>
      <td>
        <code>{entry.action}</code>
      </td>
      <td>
        {entry.subject}
        {entry.refusal && (
          <div>
            <span class="badge tone-danger">Refused</span>{" "}
            <span class="muted">{entry.refusal}</span>
          </div>
        )}
      </td>
    </tr>
  );
}

function EntryTable({ entries }: { entries: AuditEntry[] }): VNode {
  if (entries.length === 0) {
    return (
      <Empty title="No entry matches">
        <a href={href("admin/audit")}>Show the whole log</a>
      </Empty>
    );
  }
  return (
    <table class="list" aria-label="Audit log">
      <thead>
        <tr>
          <th class="col-time">When ({timeFormat.resolvedOptions().timeZone})</th>
          <th class="col-who">Who</th>
          <th class="col-address from-medium">From</th>
          <th class="col-action">Action</th>
          <th>On what</th>
        </tr>
      </thead>
      <tbody>
        {entries.map((entry) => (
          <EntryRow key={entry.id} entry={entry} />
        ))}
      </tbody>
    </table>
  );
}

export function AuditTab({ route }: { route: Route }): VNode {
  const { search, user, action, outcome, from, to, page = "" } = route.params;
  const filters = { search, user, action, outcome, since: dayStart(from), until: dayStart(to, 1) };
  // The last entry of each earlier page, so that new entries do not shift the one in sight.
  const ends = page.split(",").filter((id) => parseId(id));
  const log = useResource<AuditPage>(
    withQuery("audit", { ...filters, before: ends.at(-1), limit: PAGE_SIZE }),
    { keepsPrevious: true, takesTurns: true },
  );
  const turnTo = (ids: unknown[]): string => amend(route, { page: ids.join(",") });

  return (
    <Loaded resource={log}>
      {({ entries, has_more, actions }) => (
        <div class="card list-card audit">
          <div class="toolbar">
            <Filters route={route} actions={actions} />
            <div class="toolbar-end">
              <Button look="icon" icon="again" label="Refresh" onClick={log.reload} />
              <a class="button" href={withQuery("api/v1/audit/csv", filters)} download>
                Download CSV
              </a>
            </div>
          </div>
          <EntryTable entries={entries} />
          {(has_more || ends.length > 0) && (
            <nav class="pager" aria-label="Pages">
              <span class="muted">Page {ends.length + 1}</span>
              <Button label="Newer" href={turnTo(ends.slice(0, -1))} disabled={ends.length === 0} />
              <Button
                label="Older"
                href={turnTo([...ends, entries.at(-1)?.id])}
                disabled={!has_more || log.isStale}
              />
            </nav>
          )}
        </div>
      )}
    </Loaded>
  );
}
