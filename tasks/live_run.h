/* A run between its start and its end, as the node's reports describe it. Reports are untrusted. */
#pragma once

#include "core/base/channel.h"
#include "store/catalog_runs.h"
#include "store/run_file.h"

struct live_run {
	struct run run;
	struct run_output output;
	struct run_writer *writer;
	bool was_told_to_stop;
	bool has_unsaved_changes; /* that should outlive a killed server */
	int64_t next_save_ns;
};

/* Takes over a queued run, and marks it as running. */
struct live_run *live_run_create(struct run *run);
void live_run_destroy(struct live_run *live);
DEFINE_AUTO_DESTROY(live_run)

bool live_run_has_ended(const struct live_run *live);

/* Applies any report but a batch. */
void live_run_apply(struct live_run *live, struct message *report);

/* Dooms the run to fail when it ends. The first reason is the one that is kept. */
void live_run_set_failure(struct live_run *live, const struct error *reason);

/* Ends a run of which the node will say no more. */
void live_run_abandon(struct live_run *live, const struct error *reason);
