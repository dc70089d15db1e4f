/*
 * Takes the turns of schedules as they come, and makes every change to a schedule, so that the two
 * never cross. Any thread may call it. Whether a user may manage a task is the caller's to check.
 */
#pragma once

#include "tasks/turn.h"

struct timekeeper;

/* It sets the context's times itself. */
struct error *timekeeper_create(const struct turn_context *context, struct timekeeper **out);
void timekeeper_destroy(struct timekeeper *keeper);

/* See turn_check_owner(). */
struct error *timekeeper_check_owner(const struct timekeeper *keeper, const struct task *task);

/* Reads the API fields of the schedule for a task that is yet to be made, into a zeroed *out. */
struct error *schedule_plan(const json_t *fields, struct schedule *out);

/* Stores a planned schedule, once its task is there and the first runs are queued for it. */
struct error *timekeeper_adopt(struct timekeeper *keeper, const struct schedule *schedule);

/* Fails with ERROR_CONFLICT if the task has a schedule. */
struct error *timekeeper_add(struct timekeeper *keeper, const struct task *task,
			     const json_t *fields);

/* These fail with ERROR_NOT_FOUND if it has none. Turns that pass during a pause are not made up.
 */
struct error *timekeeper_change(struct timekeeper *keeper, const struct task *task,
				const json_t *fields);
struct error *timekeeper_set_paused(struct timekeeper *keeper, const struct task *task,
				    bool is_paused);
struct error *timekeeper_remove(struct timekeeper *keeper, const struct task *task);

/* Whether the task's runs are queued for a first turn that is still to come. */
bool task_awaits_turn(const struct task *task);

/* Starts those runs now, as `user`. The turn will then have runs of its own. */
struct error *timekeeper_run_early(struct timekeeper *keeper, const struct user *user,
				   const struct task *task);
