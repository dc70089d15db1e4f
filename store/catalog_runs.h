/* The index of runs, which is also the queue, and what their programs printed. */
#pragma once

#include "core/base/buffer.h"
#include "core/profile/profile.h"
#include "store/catalog.h"

enum run_state {
	RUN_QUEUED,
	RUN_RUNNING,
	RUN_DONE,    /* however its program ended */
	RUN_STOPPED, /* by a user, or by the server as it shut down */
	RUN_FAILED,  /* Perfboard could not do its part */
	RUN_STATE_COUNT
};

extern const char *const run_state_names[RUN_STATE_COUNT];

/* What changes in the life of a run. */
struct run_status {
	enum run_state state;
	const char *phase;	     /* a constant until it ends, or NULL; never stored */
	int64_t started_at;	     /* 0 if it has not */
	int64_t finished_at;	     /* 0 if it has not */
	bool is_stopping;	     /* a user, or the server, has asked it to end */
	bool has_data;		     /* its run file exists */
	double elapsed_s;	     /* -1 if unknown */
	int64_t samples;	     /* -1 if unknown */
	int64_t finished_executions; /* -1 if unknown */
	double execution_elapsed_s;  /* of the one that is running; never stored */
	enum ending ending;
	int64_t exit_status;
	json_t *error; /* error_to_json() of why it failed, or NULL; owned */
};

/* What users add to a run. */
struct run_remarks {
	char *note; /* or NULL */
	struct text_list tags;
	struct text_list labels; /* see run_labels.h */
	double work_count;	 /* 0 to go by the task's */
	char *work_unit;	 /* NULL to go by the task's */
};

/* What is known of an uploaded run. Any of its text may be NULL. */
struct run_upload {
	char *user_name;
	char *file_name;
	char *host; /* that it was recorded on, by its own account */

	/* As it was recorded, in place of its task's. */
	double repeat; /* 0 for a run that is no upload */
	double duration_s;
	double work_count;
	char *work_unit;
};

struct run {
	int64_t id;
	int64_t task_id;
	int64_t number;	 /* its place among the task's runs, from 1 */
	int64_t round;	 /* runs that were asked for together share it; from 1 */
	int64_t node_id; /* 0 for an upload */
	char *node_name; /* NULL for an upload */
	int64_t user_id; /* who asked for it, and whose OS account it runs as */
	int64_t created_at;
	int64_t due_at;	    /* it waits in the queue until then; may be 0 */
	bool is_pinned;	    /* retention spares it */
	int64_t size_bytes; /* of its file; -1 until that is measured, once it has ended */
	struct run_status status;
	struct run_remarks remarks;
	struct run_upload upload;
};

void run_deinit(struct run *run);
DEFINE_AUTO_DEINIT(run)

static inline bool run_is_upload(const struct run *run)
{
	return run->upload.repeat > 0;
}

static inline bool run_has_ended(const struct run *run)
{
	return run->status.state != RUN_QUEUED && run->status.state != RUN_RUNNING;
}

struct run_list {
	VECTOR(struct run) runs;
};

void run_list_deinit(struct run_list *list);
DEFINE_AUTO_DEINIT(run_list)

/* Where and when a round of runs is to start: one on each node. */
struct placement {
	struct id_list nodes;
	int64_t due_at; /* 0 for at once */
};

void placement_deinit(struct placement *placement);
DEFINE_AUTO_DEINIT(placement)

/* Queues another round of a task. */
struct error *catalog_add_runs(struct catalog *catalog, int64_t task_id,
			       const struct placement *placement, int64_t user_id);

/* Fails with ERROR_NOT_FOUND. */
struct error *catalog_get_run(struct catalog *catalog, int64_t id, struct run *out);

/*
 * The run that has waited longest for a node, or else the one that is due soonest. Leaves out->id
 * zero if there is none.
 */
struct error *catalog_next_queued_run(struct catalog *catalog, int64_t node_id, struct run *out);

/* Marks a queued run as running from now, unless it was stopped or deleted meanwhile. */
struct error *catalog_claim_run(struct catalog *catalog, struct run *run, bool *is_claimed);

/* Marks a task's queued runs as stopped. */
struct error *catalog_withdraw_runs(struct catalog *catalog, int64_t task_id);

/* Those that are marked as running, on any node. */
struct error *catalog_list_running_runs(struct catalog *catalog, struct run_list *out);

/* Fails, for `reason`, every run of a node that is in that state. */
struct error *catalog_fail_runs(struct catalog *catalog, int64_t node_id, enum run_state state,
				const struct error *reason);

/* The first `head_bytes` that a program printed, and then the latest. */
struct run_output {
	struct buffer bytes;
	int64_t head_bytes;  /* at most bytes.size */
	int64_t total_bytes; /* at least bytes.size; the difference was dropped */
};

void run_output_deinit(struct run_output *output);
DEFINE_AUTO_DEINIT(run_output)

/* Stores a run's status, and its output unless that is NULL. */
struct error *catalog_update_run(struct catalog *catalog, const struct run *run,
				 const struct run_output *output);

/* Leaves *out empty if nothing was stored. */
struct error *catalog_get_run_output(struct catalog *catalog, int64_t run_id,
				     struct run_output *out);

enum remark_part {
	REMARK_NOTE = 1,
	REMARK_TAGS = 2,
	REMARK_WORK_COUNT = 4,
	REMARK_WORK_UNIT = 8,
	REMARK_LABELS = 16,
};

/* Stores those `parts` of a run's remarks, and leaves the others as they are by now. */
struct error *catalog_set_run_remarks(struct catalog *catalog, const struct run *run,
				      unsigned parts);

/* A run's figures, as figures_to_json() gives them. *out is NULL if none were stored. */
struct error *catalog_get_run_figures(struct catalog *catalog, int64_t run_id, json_t **out);
struct error *catalog_set_run_figures(struct catalog *catalog, int64_t run_id,
				      const json_t *figures);
