/* The runs that an agent holds: those that its node is recording, and those not yet delivered. */
#pragma once

#include "agent/remote/delivery.h"

struct held_run {
	/* What the node calls it. A restored server may reuse an id while the old run is ending. */
	int64_t handle;
	struct spool spool;
	struct delivery delivery;
	bool is_recording;
	bool is_stopping;
};

struct held_runs {
	const char *state_folder;
	struct channel *node;
	int64_t last_handle;
	VECTOR(struct held_run) runs;
};

/* Takes up what an earlier agent left. A run that it did not finish has failed. */
struct error *held_runs_recover(struct held_runs *held);

/* Acts on a `start`, `stop` or `forget`, and returns false for any other order. */
bool held_runs_obey(struct held_runs *held, json_t *order);

/* Takes a message of the node's about a run. */
void held_runs_record(struct held_runs *held, struct message *report);

void held_runs_stop_all(struct held_runs *held);

/* Finishes those that are recording, when the node will not. */
void held_runs_fail_all(struct held_runs *held, const struct error *reason);

/* Advances each delivery, and lets go of the runs that the server has or does not want. */
void held_runs_deliver(struct held_runs *held, struct uplink *uplink);

/* Has each delivery try again now, since the server is back. */
void held_runs_resume(struct held_runs *held);

bool held_runs_are_recording(const struct held_runs *held);

/* A poll's `runs`. */
json_t *held_runs_to_json(const struct held_runs *held);

/* Their files stay. */
void held_runs_deinit(struct held_runs *held);
