/* Tasks, each with its runs. */
#pragma once

#include "core/profile/task_spec.h"
#include "store/catalog_runs.h"
#include "store/catalog_users.h"

#define TASK_TAG_LIMIT 20

/* How many of a task's run ids a list has. */
#define LISTED_RUN_LIMIT 100

/* What all of a task's runs add up to. */
struct task_outline {
	int64_t run_count;
	struct id_list run_ids; /* newest first */
	struct text_list tags;	/* those of its latest runs first, each once */
};

struct task {
	int64_t id;
	int64_t owner_id;
	char *owner_name;
	int64_t created_at;
	char *name;
	char *project_name; /* or NULL */
	bool has_schedule;
	bool is_upload; /* then `spec` is only what its latest run file says, and is never run */
	bool is_series; /* further uploads join it by its name */
	int64_t pinned_count; /* of its runs */
	struct task_spec spec;
	char *stored_spec;	     /* only within store/, until it is parsed */
	struct id_list nodes;	     /* where it runs; none for uploads */
	struct text_list node_names; /* in the same order */

	/*
	 * Its recent rounds: the latest, that of its schedule's last turn, and any with an
	 * unfinished run. Oldest first, and never empty. In a list, all but the last may have only
	 * what an outline shows.
	 */
	VECTOR(struct run) runs;
	struct task_outline outline; /* only in a list, or after catalog_outline_task() */
};

void task_deinit(struct task *task);
DEFINE_AUTO_DEINIT(task)

/* Running or queued while any of its runs is; else the worst of its latest round. */
enum run_state task_state(const struct task *task);

/* Stores a task and queues its first round. A node of zero makes a run without a node. */
struct error *catalog_add_task(struct catalog *catalog, const struct task_spec *spec,
			       const struct user *owner, const struct placement *placement,
			       int64_t *id);

/* Fails with ERROR_NOT_FOUND. */
struct error *catalog_get_task(struct catalog *catalog, int64_t id, struct task *out);

/* Fills in task->outline, with the id of every run. */
struct error *catalog_outline_task(struct catalog *catalog, struct task *task);

/* A task's latest `limit` runs, and the round of `run_id` too; oldest first. */
struct error *catalog_get_history(struct catalog *catalog, int64_t task_id, int64_t limit,
				  int64_t run_id, struct run_list *out);

/*
 * Removes a task with its runs and their output, and lists those runs, whose files are left. Fails
 * with ERROR_CONFLICT while one is running.
 */
struct error *catalog_remove_task(struct catalog *catalog, int64_t id, struct id_list *run_ids);

/* The same without its nodes and runs, for a caller that has the runs that it needs. */
struct error *catalog_get_task_without_runs(struct catalog *catalog, int64_t id, struct task *out);

/* Fails with ERROR_CONFLICT for a task of uploads. `refused` is a word such as "stopped". */
struct error *task_check_not_upload(const struct task *task, const char *refused);

/* A NULL member lets every task through. */
struct task_filter {
	const char *search;  /* words of the name, target, owner, notes or tags, in any case */
	const char *state;   /* as task_state() gives it */
	const char *owner;   /* a user's name */
	int64_t node_id;     /* or 0 */
	const char *project; /* a project's name, or NO_PROJECT */
	int64_t offset;
	int64_t limit;
};

struct task_page {
	VECTOR(struct task) tasks; /* newest first */
	int64_t total;		   /* how many pass the filter */
};

void task_page_deinit(struct task_page *page);
DEFINE_AUTO_DEINIT(task_page)

struct error *catalog_list_tasks(struct catalog *catalog, const struct task_filter *filter,
				 struct task_page *out);

/* The work in one execution of a run: what was set on the run, or else on its task. */
static inline double run_work_count(const struct run *run, const struct task *task)
{
	if (run->remarks.work_count > 0)
		return run->remarks.work_count;
	return run_is_upload(run) ? run->upload.work_count : task->spec.work_count;
}

static inline const char *run_work_unit(const struct run *run, const struct task *task)
{
	if (run->remarks.work_unit)
		return run->remarks.work_unit;
	return run_is_upload(run) ? run->upload.work_unit : task->spec.work_unit;
}
