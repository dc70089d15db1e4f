import type { VNode } from "preact";
import type { Schedule, ScheduleList } from "../../api/routine";
import { ActionsHeading } from "../../components/actions_heading";
import { AnalysisTag } from "../../components/analysis_tag";
import { Button } from "../../components/button";
import { Badge } from "../../components/labels";
import { ProjectTag } from "../../components/project_field";
import { ScheduleActions } from "../../components/schedule_actions";
import { ScheduleRemark, TurnBadge } from "../../components/schedule_facts";
import { Empty, Loaded } from "../../components/states";
import { useLogin } from "../../hooks/contexts";
import { useResource } from "../../hooks/use_resource";
import { useTitle } from "../../hooks/use_route";
import { formatCount, formatDate, UNKNOWN } from "../../logic/format";
import { amend, href, parseId, type Route, withQuery } from "../../logic/route";
import {
  browserZone,
  scheduleStatus,
  timingText,
  turnDelay,
  waitText,
} from "../../logic/schedules";

const PAGE_SIZE = 50;
const POLL_MS = 4000;

function ScheduleRow(props: { schedule: Schedule; onChanged: () => void }): VNode {
  const { schedule } = props;
  const { name, next_at, last_turn } = schedule;
  return (
    <tr>
      <td>
        <div class="task-name">
          <a href={href(`tasks/${schedule.task}`)} title={name}>
            {name}
          </a>
          <AnalysisTag spec={{ analysis: schedule.analysis }} />
          <ProjectTag project={schedule.project} />
        </div>
        <div class="muted">{timingText(schedule)}</div>
      </td>
      <td class="col-owner from-wide">{schedule.owner}</td>
      <td class="col-state">
        <Badge {...scheduleStatus(schedule)} />
      </td>
      <td class="col-date from-medium">
        {next_at === null ? UNKNOWN : formatDate(next_at)}
        <div class="muted">{next_at !== null && waitText(next_at)}</div>
      </td>
      <td class="col-turn from-medium">
        {last_turn ? (
          <div class="actions">
            {formatDate(last_turn.at)}
            <TurnBadge turn={last_turn} />
          </div>
        ) : (
          <span class="muted">None yet</span>
        )}
        <ScheduleRemark schedule={schedule} />
      </td>
      <td class="col-actions">
        <div class="actions">
          <ScheduleActions {...props} />
        </div>
      </td>
    </tr>
  );
}

function ScheduleTable(props: { schedules: Schedule[]; onChanged: () => void }): VNode {
  return (
    <table class="list" aria-label="Schedules">
      <thead>
        <tr>
          <th>Task</th>
          <th class="col-owner from-wide">Runs as</th>
          <th class="col-state">State</th>
          <th class="col-date from-medium">Next turn</th>
          <th class="col-turn from-medium">Last turn</th>
          <ActionsHeading />
        </tr>
      </thead>
      <tbody>
        {props.schedules.map((schedule) => (
          <ScheduleRow key={schedule.task} schedule={schedule} onChanged={props.onChanged} />
        ))}
      </tbody>
    </table>
  );
}

export function SchedulesPage({ route }: { route: Route }): VNode {
  const canCreate = useLogin().user.role !== "viewer";
  const page = parseId(route.params.page) || 1;
  const offset = (page - 1) * PAGE_SIZE;
  const list = useResource<ScheduleList>(withQuery("schedules", { offset, limit: PAGE_SIZE }), {
    keepsPrevious: true,
    poll: ({ schedules: [soonest] }) => (soonest ? turnDelay(soonest, POLL_MS) : POLL_MS),
  });
  useTitle("Schedules");

  const create = canCreate && (
    <Button icon="plus" label="New schedule" href={href("tasks/new", { when: "daily" })} />
  );
  return (
    <Loaded resource={list}>
      {({ schedules, total }) =>
        total === 0 ? (
          <Empty title="Nothing is scheduled" actions={create}>
            A task can run once at a later time, daily, or every so many minutes. Its runs then form
            a trend. {canCreate && "For a task that is there, choose Schedule under More actions."}
          </Empty>
        ) : (
          <>
            <header class="page-header">
              <h1>Schedules</h1>
              {create}
            </header>
            <div class="card">
              <ScheduleTable schedules={schedules} onChanged={list.reload} />
            </div>
            <div class="pager schedules-footer">
              <p class="muted">Next and last turns are in your time zone, {browserZone()}.</p>
              {(total > PAGE_SIZE || page > 1) && (
                <>
                  <span class="muted">{formatCount(total)} in all</span>
                  <Button
                    label="Sooner"
                    href={amend(route, { page: page - 1 })}
                    disabled={page === 1}
                  />
                  <Button
                    label="Later"
                    href={amend(route, { page: page + 1 })}
                    disabled={offset + PAGE_SIZE >= total}
                  />
                </>
              )}
            </div>
          </>
        )
      }
    </Loaded>
  );
}
