#include "agent/remote/held_runs.h"

#include <inttypes.h>

#include "agent/process/child.h"
#include "agent/remote/journal.h"
#include "core/profile/node_protocol.h"

static struct held_run *hold(struct held_runs *held, struct run_key key)
{
	struct held_run run = {.handle = ++held->last_handle};

	spool_init(&run.spool, held->state_folder, key);
	VECTOR_PUSH(&held->runs, run);
	return &VECTOR_LAST(&held->runs);
}

static void fail(struct held_run *run, const struct error *reason)
{
	journal_say_error(reason, "Run %" PRId64 " has failed", run->spool.key.id);
	spool_fail(&run->spool, reason);
	run->is_recording = false;
}

struct error *held_runs_recover(struct held_runs *held)
{
	AUTO_VECTOR struct run_keys keys = {0};
	AUTO(error) struct error *interruption = error_create(
		ERROR_FAILED, "What was recorded until then is kept. Run it again.",
		"The run was interrupted: its agent was killed, or its machine went down");

	TRY(spool_list(held->state_folder, &keys));
	VECTOR_EACH(key, &keys) {
		struct held_run *run = hold(held, *key);

		if (spool_is_finished(&run->spool))
			journal_say("Run %" PRId64 " is still to be delivered.", key->id);
		else
			fail(run, interruption);
	}
	return NULL;
}

static struct held_run *find(const struct held_runs *held, struct run_key key)
{
	VECTOR_EACH(run, &held->runs) {
		if (run->spool.key.id == key.id && run->spool.key.stamp == key.stamp)
			return run;
	}
	return NULL;
}

static void start(struct held_runs *held, struct run_key key, json_t *order)
{
	struct held_run *run = hold(held, key);
	const char *account = json_get_text(order, "account");
	const char *user = json_get_text(json_object_get(order, "access"), "user");

	if (run->spool.error) {
		fail(run, run->spool.error);
		return;
	}
	journal_say("Run %" PRId64 " starts for %s, as the account %s.", key.id,
		    user ? user : "a user", account ? account : "(none)");
	run->is_recording = true;
	json_set_integer(order, "run", run->handle);
	channel_post(held->node, json_incref(order), NULL);
}

/* Only once: a supervisor takes a second stop as the word to kill its recorder. */
static void stop(struct held_runs *held, struct held_run *run)
{
	if (run->is_recording && !run->is_stopping) {
		json_t *order = message_header(NODE_STOP);

		json_set_integer(order, "run", run->handle);
		channel_post(held->node, order, NULL);
	}
	run->is_stopping = true;
}

static void forget(struct held_run *run)
{
	if (!run || run->delivery.is_over)
		return;
	/* This order can overtake the answer to the last parcel. */
	journal_say("Run %" PRId64 " is dropped: the server has it, or is not waiting for it.",
		    run->spool.key.id);
	run->delivery.is_over = true;
}

bool held_runs_obey(struct held_runs *held, json_t *order)
{
	const char *type = json_get_text(order, "type");
	struct run_key key = {json_get_integer(order, "run"), json_get_integer(order, "stamp")};

	if (text_equals(type, NODE_START)) {
		if (!find(held, key))
			start(held, key, order);
	} else if (text_equals(type, NODE_STOP)) {
		VECTOR_EACH(run, &held->runs) {
			if (run->spool.key.id == key.id)
				stop(held, run);
		}
	} else if (text_equals(type, AGENT_FORGET)) {
		forget(find(held, key));
	} else {
		return false;
	}
	return true;
}

static void note_end(struct held_run *run, const struct message *finished)
{
	AUTO(error) struct error *error = message_error(finished);

	run->is_recording = false;
	if (run->delivery.is_over)
		return;
	if (error)
		journal_say_error(error, "Run %" PRId64 " has failed", run->spool.key.id);
	else
		journal_say("Run %" PRId64 " has ended. Samples: %" PRId64 ", batches: %zu.",
			    run->spool.key.id, json_get_integer(finished->header, "samples"),
			    run->spool.batch_ends.count);
}

void held_runs_record(struct held_runs *held, struct message *report)
{
	int64_t handle = json_get_integer(report->header, "run");

	VECTOR_EACH(run, &held->runs) {
		if (run->handle != handle)
			continue;
		if (!run->delivery.is_over)
			spool_add(&run->spool, report);
		if (message_is(report, NODE_FINISHED))
			note_end(run, report);
		else if (run->spool.error)
			stop(held, run);
	}
}

void held_runs_stop_all(struct held_runs *held)
{
	VECTOR_EACH(run, &held->runs)
		stop(held, run);
}

void held_runs_fail_all(struct held_runs *held, const struct error *reason)
{
	VECTOR_EACH(run, &held->runs) {
		if (run->is_recording)
			fail(run, reason);
	}
}

static void release(struct held_run *run)
{
	delivery_deinit(&run->delivery);
	spool_deinit(&run->spool);
}

void held_runs_deliver(struct held_runs *held, struct uplink *uplink)
{
	size_t kept = 0;

	VECTOR_EACH(run, &held->runs) {
		if (!run->delivery.is_over)
			delivery_advance(&run->delivery, &run->spool, uplink);
		if (run->delivery.is_over)
			stop(held, run);
		if (run->delivery.is_over && !run->is_recording) {
			spool_remove_files(&run->spool);
			release(run);
		} else {
			held->runs.items[kept++] = *run;
		}
	}
	held->runs.count = kept;
}

void held_runs_resume(struct held_runs *held)
{
	VECTOR_EACH(run, &held->runs)
		delivery_resume(&run->delivery, &run->spool);
}

bool held_runs_are_recording(const struct held_runs *held)
{
	VECTOR_EACH(run, &held->runs) {
		if (run->is_recording)
			return true;
	}
	return false;
}

json_t *held_runs_to_json(const struct held_runs *held)
{
	json_t *list = json_array();

	VECTOR_EACH(run, &held->runs) {
		if (run->delivery.is_over)
			continue;

		json_t *item = json_object();

		json_set_integer(item, "run", run->spool.key.id);
		json_set_integer(item, "stamp", run->spool.key.stamp);
		json_set_bool(item, "is_stopping", run->is_stopping);
		json_array_append_new(list, item);
	}
	return list;
}

void held_runs_deinit(struct held_runs *held)
{
	VECTOR_EACH(run, &held->runs)
		release(run);
	vector_deinit(&held->runs);
}
