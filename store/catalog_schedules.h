/* Schedules. A task has at most one, which acts as the task's owner. */
#pragma once

#include "core/calendar/timing.h"
#include "store/catalog.h"

/* What became of a schedule's turn. */
struct turn {
	int64_t due_at;
	int64_t at;    /* when it was taken; 0 if there has been none */
	int64_t round; /* of the runs that it started; 0 if it started none */
	char *reason;  /* why nodes were skipped, or NULL */
};

struct schedule {
	int64_t task_id;
	struct timing timing;
	bool is_paused;
	int64_t next_at; /* 0 while it is paused, and once it is over */
	struct turn last;
};

void schedule_deinit(struct schedule *schedule);
DEFINE_AUTO_DEINIT(schedule)

/* Leaves out->task_id zero if the task has none. */
struct error *catalog_get_schedule(struct catalog *catalog, int64_t task_id, struct schedule *out);

/*
 * Adds or replaces. The first runs of a task that was made with a schedule wait in the queue, and
 * they follow it: to its next turn, or out of the queue while it has none.
 */
struct error *catalog_save_schedule(struct catalog *catalog, const struct schedule *schedule);

/* Withdraws the runs that wait for it, too. */
struct error *catalog_remove_schedule(struct catalog *catalog, int64_t task_id);

/* The ids of tasks: by their next turn, then the paused ones, then those that are over. */
struct error *catalog_list_schedules(struct catalog *catalog, struct id_list *out);

/*
 * Those whose turn has come, and those whose next turn is over two periods away, as only a clock
 * that was set back can make it.
 */
struct error *catalog_list_due_schedules(struct catalog *catalog, int64_t now, struct id_list *out);

/* Takes one run out of the queue, if it is still there. */
struct error *catalog_withdraw_run(struct catalog *catalog, int64_t run_id);

/* Makes the runs that wait for a task's first turn due at once, as runs of `user_id`. */
struct error *catalog_release_waiting_runs(struct catalog *catalog, int64_t task_id,
					   int64_t user_id);
