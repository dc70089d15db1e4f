#include "tasks/timekeeper.h"

#include <inttypes.h>

#include "core/base/lock.h"
#include "core/base/memory.h"
#include "store/catalog_audit.h"
#include "tasks/ticker.h"

/* How long after the server's start a turn waits for its agents to come back. */
#define AGENT_PATIENCE_NS (60 * NS_PER_S)

struct timekeeper {
	struct turn_context context;
	struct ticker *ticker;
	pthread_mutex_t
		lock; /* held from reading a schedule to storing it; taken before any other */
};

static struct error *audit_turn(struct catalog *catalog, const struct task *task,
				const struct turn *turn)
{
	const char *partly = turn->round ? turn->reason : NULL;
	AUTO_FREE char *subject = text_format("task %" PRId64 " (%s)%s%s", task->id, task->name,
					      partly ? ". " : "", partly ? partly : "");

	return catalog_add_audit(
		catalog, &(struct audit_entry){.user_name = task->owner_name,
					       .via = "schedule",
					       .action = "task.run",
					       .subject = subject,
					       .refusal = turn->round ? NULL : turn->reason});
}

/* Counting from now, rather than from the last turn, makes up for at most one that was missed. */
static struct error *move_on(struct catalog *catalog, struct schedule *schedule, int64_t now)
{
	AUTO(error) struct error *error = timing_next(&schedule->timing, now, &schedule->next_at);

	/* Its time zone has gone from the system. */
	if (error) {
		schedule->is_paused = true;
		schedule->next_at = 0;
		text_replace(&schedule->last.reason,
			     text_format("%s, so the schedule was paused", error->message));
	}
	return catalog_save_schedule(catalog, schedule);
}

static struct error *attend(struct timekeeper *keeper, int64_t task_id)
{
	struct catalog *catalog = keeper->context.catalog;
	LOCK_SCOPE(&keeper->lock);
	AUTO(schedule) struct schedule schedule = {0};
	AUTO(task) struct task task = {0};
	struct turn turn = {0};
	int64_t now = clock_unix_ms();

	TRY(catalog_get_schedule(catalog, task_id, &schedule));
	if (!schedule.next_at)
		return NULL;
	if (schedule.next_at > now) {
		if (schedule.next_at > schedule.timing.at)
			timing_rewind(&schedule.timing, now);
		return move_on(catalog, &schedule, now);
	}
	TRY(catalog_get_task(catalog, task_id, &task));
	TRY(turn_take(&keeper->context, &task, schedule.next_at, &turn));
	if (!turn.at)
		return NULL;

	/* A turn that was skipped for the same reason as the one before would only crowd the log.
	 */
	bool is_news = turn.round || schedule.last.round ||
		       !text_equals(turn.reason, schedule.last.reason);

	free(schedule.last.reason);
	schedule.last = turn;
	TRY(move_on(catalog, &schedule, now));
	return is_news ? audit_turn(catalog, &task, &schedule.last) : NULL;
}

static struct error *keep_time(void *context, bool *has_more)
{
	struct timekeeper *keeper = context;
	AUTO_VECTOR struct id_list due = {0};
	struct error *failure = NULL;

	*has_more = false;
	TRY(catalog_list_due_schedules(keeper->context.catalog, clock_unix_ms(), &due));
	VECTOR_EACH(task_id, &due) {
		AUTO(error) struct error *error = attend(keeper, *task_id);

		/* One schedule's trouble does not hold up the rest. A deleted task is none. */
		if (error && !failure && error->kind != ERROR_NOT_FOUND)
			failure = TAKE(error);
	}
	return failure;
}

struct error *timekeeper_create(const struct turn_context *context, struct timekeeper **out)
{
	struct timekeeper *keeper = NEW(struct timekeeper);

	keeper->context = *context;
	keeper->context.started_at = clock_unix_ms();
	keeper->context.patient_until_ns = clock_monotonic_ns() + AGENT_PATIENCE_NS;
	pthread_mutex_init(&keeper->lock, NULL);

	struct error *error = ticker_create(keep_time, keeper, &keeper->ticker);

	if (error)
		timekeeper_destroy(keeper);
	else
		*out = keeper;
	return error;
}

void timekeeper_destroy(struct timekeeper *keeper)
{
	if (!keeper)
		return;
	ticker_destroy(keeper->ticker);
	pthread_mutex_destroy(&keeper->lock);
	free(keeper);
}

struct error *timekeeper_check_owner(const struct timekeeper *keeper, const struct task *task)
{
	return turn_check_owner(&keeper->context, task);
}

struct error *schedule_plan(const json_t *fields, struct schedule *out)
{
	int64_t now = clock_unix_ms();

	TRY(timing_apply_json(&out->timing, fields, now, INTERVAL_STARTS_AT_ONCE));
	return timing_next(&out->timing, now, &out->next_at);
}

struct error *timekeeper_adopt(struct timekeeper *keeper, const struct schedule *schedule)
{
	LOCK_SCOPE(&keeper->lock);

	TRY(catalog_save_schedule(keeper->context.catalog, schedule));
	ticker_wake(keeper->ticker);
	return NULL;
}

/* With the lock held, as for the next two. */
static struct error *load(struct timekeeper *keeper, const struct task *task, struct schedule *out)
{
	TRY(catalog_get_schedule(keeper->context.catalog, task->id, out));
	if (out->task_id)
		return NULL;
	return error_create(ERROR_NOT_FOUND, "Add one first.", "Task %" PRId64 " has no schedule",
			    task->id);
}

static struct error *store(struct timekeeper *keeper, const struct task *task,
			   struct schedule *schedule, int64_t now)
{
	schedule->next_at = 0;
	if (!schedule->is_paused)
		TRY(timing_next(&schedule->timing, now, &schedule->next_at));
	TRY(catalog_save_schedule(keeper->context.catalog, schedule));
	scheduler_advance_nodes(keeper->context.scheduler, &task->nodes);
	return NULL;
}

static struct error *apply(struct timekeeper *keeper, const struct task *task,
			   struct schedule *schedule, const json_t *fields)
{
	int64_t now = clock_unix_ms();

	TRY(timing_apply_json(&schedule->timing, fields, now, INTERVAL_STARTS_LATER));
	return store(keeper, task, schedule, now);
}

struct error *timekeeper_add(struct timekeeper *keeper, const struct task *task,
			     const json_t *fields)
{
	LOCK_SCOPE(&keeper->lock);
	AUTO(schedule) struct schedule schedule = {0};

	TRY(task_check_not_upload(task, "scheduled"));
	if (!task->nodes.count)
		return error_create(ERROR_CONFLICT, "Start a new task with a schedule instead.",
				    "This task has no node to run on");
	TRY(catalog_get_schedule(keeper->context.catalog, task->id, &schedule));
	if (schedule.task_id)
		return error_create(ERROR_CONFLICT, "Change that one, or remove it first.",
				    "The task already has a schedule");
	TRY(turn_check_owner(&keeper->context, task));
	schedule.task_id = task->id;
	return apply(keeper, task, &schedule, fields);
}

struct error *timekeeper_change(struct timekeeper *keeper, const struct task *task,
				const json_t *fields)
{
	LOCK_SCOPE(&keeper->lock);
	AUTO(schedule) struct schedule schedule = {0};

	TRY(load(keeper, task, &schedule));
	return apply(keeper, task, &schedule, fields);
}

struct error *timekeeper_set_paused(struct timekeeper *keeper, const struct task *task,
				    bool is_paused)
{
	LOCK_SCOPE(&keeper->lock);
	AUTO(schedule) struct schedule schedule = {0};
	int64_t now = clock_unix_ms();

	TRY(load(keeper, task, &schedule));
	if (schedule.is_paused == is_paused)
		return NULL;
	if (schedule.timing.kind == TIMING_ONCE && schedule.timing.at <= now)
		return error_create(ERROR_CONFLICT, "Give it another time first, or remove it.",
				    "The schedule's time has passed");
	schedule.is_paused = is_paused;
	return store(keeper, task, &schedule, now);
}

struct error *timekeeper_remove(struct timekeeper *keeper, const struct task *task)
{
	LOCK_SCOPE(&keeper->lock);
	AUTO(schedule) struct schedule schedule = {0};

	TRY(load(keeper, task, &schedule));
	return catalog_remove_schedule(keeper->context.catalog, task->id);
}

bool task_awaits_turn(const struct task *task)
{
	const struct run *latest = &VECTOR_LAST(&task->runs);

	return task->has_schedule && latest->status.state == RUN_QUEUED &&
	       latest->due_at > clock_unix_ms();
}

struct error *timekeeper_run_early(struct timekeeper *keeper, const struct user *user,
				   const struct task *task)
{
	VECTOR_EACH(id, &task->nodes)
		TRY(scheduler_check(keeper->context.scheduler, user, *id, &task->spec));

	LOCK_SCOPE(&keeper->lock);

	TRY(catalog_release_waiting_runs(keeper->context.catalog, task->id, user->id));
	scheduler_advance_nodes(keeper->context.scheduler, &task->nodes);
	return NULL;
}
