/* A run between its start and its end, as the node's reports describe it. Reports are untrusted. */
#pragma once

#include "core/base/channel.h"
#include "core/profile/task_spec.h"
#include "store/catalog_runs.h"
#include "store/run_file.h"

struct live_run {
	struct run run;
	struct run_output output;
	struct run_writer *writer;
	char *path; /* of its run file, once there is a writer */
	double size_limit_bytes;
	bool is_busy;		  /* a thread is storing a report, without the queue's lock */
	bool is_resumed;	  /* an earlier server started it */
	bool was_held;		  /* its agent has listed it, so it is never started again */
	bool has_unsaved_changes; /* that should outlive a killed server */
	int64_t next_save_ns;
};

/* Takes over a run that is marked as running. */
struct live_run *live_run_create(struct run *run);
void live_run_destroy(struct live_run *live);
DEFINE_AUTO_DESTROY(live_run)

bool live_run_has_ended(const struct live_run *live);

/* A number that tells it from a run with the same id in a restored catalog. */
int64_t live_run_stamp(const struct live_run *live);

/* An order that names it. */
json_t *live_run_order(const struct live_run *live, const char *type);

/* Gives it a writer, unless it has one. A resumed run goes on with the file that it has. */
struct error *live_run_open(struct live_run *live, const char *data_folder,
			    const struct task_spec *spec, uint64_t memory_limit_bytes);

struct error *live_run_append(struct live_run *live, const struct buffer *batch);

/* Applies any report but a batch. */
void live_run_apply(struct live_run *live, struct message *report);

/* Dooms the run to fail when it ends. The first reason is the one that is kept. */
void live_run_set_failure(struct live_run *live, const struct error *reason);

/* Ends a run of which the node will say no more. */
void live_run_abandon(struct live_run *live, const struct error *reason);

/* The same for one that a user has stopped. */
void live_run_give_up(struct live_run *live);
