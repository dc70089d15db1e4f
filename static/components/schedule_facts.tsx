// What a schedule has done and will do, for a list and for a run's page.
import type { VNode } from "preact";
import type { Schedule, Turn } from "../api/routine";
import { formatDate, joinFacts, sentence } from "../logic/format";
import { href, runHref } from "../logic/route";
import { scheduleStatus, timingText, turnRemark, turnStatus, waitText } from "../logic/schedules";
import { Icon } from "./icon";
import { Badge } from "./labels";
import { Remedy } from "./notice";
import { ScheduleActions } from "./schedule_actions";

export function TurnBadge({ turn }: { turn: Turn }): VNode {
  const [run] = turn.runs;
  const badge = <Badge {...turnStatus(turn)} />;
  return run ? <a href={runHref(run.id)}>{badge}</a> : badge;
}

/** Why it does not run as it should, or else nothing. */
export function ScheduleRemark({ schedule }: { schedule: Schedule }): VNode | null {
  const { refusal, last_turn } = schedule;
  const text = refusal?.message ?? (last_turn && turnRemark(last_turn));
  if (!text) return null;
  return (
    <p class={refusal ? "schedule-remark field-error" : "schedule-remark field-help"}>
      {sentence(text)} {refusal && <Remedy text={refusal.remedy} />}
    </p>
  );
}

/** Marks a task in a list. */
export function ScheduleTag({ schedule }: { schedule: Schedule | null }): VNode | null {
  if (!schedule || schedule.state === "over") return null;
  const { state, next_at } = schedule;
  const isActive = state === "active" && next_at !== null;
  const title = joinFacts(timingText(schedule), isActive ? `next ${formatDate(next_at)}` : state);
  return (
    <a
      class={`tag schedule-tag is-${state}`}
      href={href("schedules")}
      title={title}
      aria-label={title}
    >
      <Icon name="clock" />
      {!isActive && state}
    </a>
  );
}

export function ScheduleBar(props: { schedule: Schedule; onChanged: () => void }): VNode {
  const { schedule } = props;
  const { next_at, last_turn, owner, state } = schedule;
  return (
    <section class="card schedule-bar" aria-label="Schedule">
      <Icon name="clock" />
      <div>
        <strong>{timingText(schedule)}</strong>
        {state !== "active" && <Badge {...scheduleStatus(schedule)} />}
        <span class="muted">
          {joinFacts(
            `as ${owner}`,
            state === "active" &&
              next_at !== null &&
              `next ${formatDate(next_at)}, ${waitText(next_at)}`,
            last_turn && `last ${formatDate(last_turn.at)}`,
          )}
        </span>
        {last_turn && <TurnBadge turn={last_turn} />}
        <ScheduleRemark schedule={schedule} />
      </div>
      <ScheduleActions {...props} />
    </section>
  );
}
