#include "agent/remote/delivery.h"

#include <inttypes.h>

#include "agent/remote/journal.h"
#include "core/base/clock.h"
#include "core/profile/node_protocol.h"

enum {
	/* With the output, it stays under the 1 MiB that proxies allow by default. */
	PARCEL_LIMIT_BYTES = 768 * 1024,
	REFUSAL_LIMIT = 3,
	STALL_S = 10
};

static bool has_news(const struct delivery *delivery, const struct spool *spool)
{
	return delivery->sent_batches < spool->batch_ends.count || spool->progress_is_unsent ||
	       spool->output_is_unsent || spool_is_finished(spool);
}

static void append(struct buffer *body, const struct buffer *framed)
{
	buffer_append(body, framed->bytes, framed->size);
}

static struct file_range pack_news(struct delivery *delivery, struct spool *spool,
				   struct buffer *tail)
{
	struct file_range batches = spool_batches(spool, delivery->sent_batches, PARCEL_LIMIT_BYTES,
						  &delivery->parcel_end);
	bool is_last = spool_is_finished(spool) && delivery->parcel_end == spool->batch_ends.count;

	if (spool->progress_is_unsent)
		append(tail, &spool->progress);
	/* The server keeps output in memory until the end, and may have restarted. */
	if (spool->output_is_unsent || is_last)
		append(tail, &spool->output);
	if (is_last)
		append(tail, &spool->finished);
	spool->progress_is_unsent = false;
	spool->output_is_unsent = false;
	delivery->parcel = is_last ? PARCEL_LAST : PARCEL_NEWS;
	return batches;
}

static void pack_failure(struct delivery *delivery, const struct spool *spool, struct buffer *tail)
{
	const struct error *refusal = delivery->refusal;
	AUTO(error) struct error *reason =
		error_create(refusal->kind, refusal->remedy,
			     "The rest of the run could not be delivered: %s", refusal->message);
	AUTO_JSON json_t *header = failure_header(spool->key.id, reason);

	message_encode(header, NULL, tail);
	delivery->parcel = PARCEL_FAILURE;
}

static void send_parcel(struct delivery *delivery, struct spool *spool, struct uplink *uplink)
{
	AUTO_FREE char *path = text_format("agent/runs/%" PRId64 "?stamp=%" PRId64, spool->key.id,
					   spool->key.stamp);
	AUTO(buffer) struct buffer tail = {0};
	struct file_range batches = {0};

	if (delivery->refusal_count >= REFUSAL_LIMIT)
		pack_failure(delivery, spool, &tail);
	else if (delivery->parcel != PARCEL_PROBE)
		batches = pack_news(delivery, spool, &tail);
	delivery->transfer = uplink_send(
		uplink, (struct http_request){.path = path, .file = &batches, .bytes = &tail});
}

static void repeat_latest(struct spool *spool)
{
	spool->progress_is_unsent = spool->progress.size;
	spool->output_is_unsent = spool->output.size;
}

static void note_failure(struct delivery *delivery, struct spool *spool,
			 const struct uplink *uplink, const struct error *error)
{
	/* The poll tells of a server that is away. */
	bool concerns_run = uplink->is_connected && !uplink->dismissal &&
			    (error->kind != ERROR_BUSY || delivery->retry.first_failure_ns);

	if (retry_note_failure(&delivery->retry, error) && concerns_run)
		journal_say_error(error, "Run %" PRId64 " waits to be delivered", spool->key.id);
	repeat_latest(spool);
}

/* Only a refusal of the content counts against a run: a proxy that is out of order refuses all. */
static void note_refusal(struct delivery *delivery, struct error *refusal)
{
	bool had_content = delivery->parcel == PARCEL_NEWS || delivery->parcel == PARCEL_LAST;

	/* The server may lack earlier batches, as after a restore. */
	if (refusal->kind != ERROR_TOO_LARGE && had_content && !delivery->refusal_count)
		delivery->sent_batches = 0;
	if (!had_content)
		delivery->refusal_count = 0;
	error_destroy(delivery->refusal);
	delivery->refusal = refusal;
	delivery->parcel = had_content ? PARCEL_PROBE : PARCEL_NEWS;
}

static void note_success(struct delivery *delivery, const struct spool *spool, bool is_wanted)
{
	int64_t id = spool->key.id;

	delivery->is_over =
		!is_wanted || delivery->parcel == PARCEL_LAST || delivery->parcel == PARCEL_FAILURE;
	if (delivery->parcel == PARCEL_LAST) {
		journal_say("Run %" PRId64 " is delivered.", id);
	} else if (delivery->parcel == PARCEL_FAILURE) {
		journal_say_error(delivery->refusal, "Run %" PRId64 " has failed", id);
	} else if (!is_wanted) {
		journal_say("Run %" PRId64 " is dropped: the server is not waiting for it.", id);
	} else if (delivery->parcel == PARCEL_PROBE) {
		delivery->refusal_count++;
		delivery->parcel = PARCEL_NEWS;
	} else {
		delivery->sent_batches = delivery->parcel_end;
		delivery->retry = (struct retry){0};
		if (delivery->sent_batches > delivery->most_sent_batches) {
			delivery->most_sent_batches = delivery->sent_batches;
			delivery->refusal_count = 0;
		}
	}
}

static void take_answer(struct delivery *delivery, struct spool *spool, struct uplink *uplink)
{
	AUTO(http_response) struct http_response response = {0};
	AUTO(error) struct error *error = uplink_finish(uplink, &delivery->transfer, &response);
	const json_t *is_wanted = json_object_get(response.json, "is_wanted");

	if (!error && !json_is_boolean(is_wanted))
		error = uplink_strange_answer();
	if (!error) {
		note_success(delivery, spool, json_is_true(is_wanted));
		return;
	}
	note_failure(delivery, spool, uplink, error);
	if (response_is_refusal(&response))
		note_refusal(delivery, TAKE(error));
}

void delivery_advance(struct delivery *delivery, struct spool *spool, struct uplink *uplink)
{
	if (delivery->transfer && http_transfer_has_ended(delivery->transfer))
		take_answer(delivery, spool, uplink);
	if (!delivery->transfer && !delivery->is_over && uplink->is_connected &&
	    has_news(delivery, spool) && uplink_is_due(uplink, delivery->retry.due_ns))
		send_parcel(delivery, spool, uplink);
	if (delivery->transfer)
		http_transfer_set_yielding(delivery->transfer,
					   !uplink_is_due(uplink, uplink->reserved_until_ns));
}

void delivery_resume(struct delivery *delivery, struct spool *spool)
{
	/* After a long outage TCP would take its time to try again. */
	if (delivery->transfer && http_transfer_silence_ns(delivery->transfer) > STALL_S * NS_PER_S)
		http_transfer_destroy(TAKE(delivery->transfer));
	delivery->retry = (struct retry){0};
	repeat_latest(spool);
}

void delivery_deinit(struct delivery *delivery)
{
	http_transfer_destroy(TAKE(delivery->transfer));
	error_destroy(TAKE(delivery->refusal));
}
