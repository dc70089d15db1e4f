#include "agent/remote/replies.h"

#include "core/base/clock.h"
#include "core/profile/node_protocol.h"

enum {
	AT_ONCE_LIMIT = 4
};

void replies_add(struct replies *replies, json_t *header)
{
	VECTOR_PUSH(replies, (struct outgoing_reply){json_incref(header),
						     clock_monotonic_ns() +
							     NODE_REPLY_TIMEOUT_S * NS_PER_S});
}

/* Returns whether the reply is to be sent again. */
static bool take_answer(struct outgoing_reply *reply, struct uplink *uplink)
{
	AUTO(http_response) struct http_response response = {0};
	AUTO(error) struct error *error = uplink_finish(uplink, &reply->transfer, &response);

	if (!error)
		return false;
	if (!response_is_refusal(&response)) {
		retry_note_failure(&reply->retry, error);
		return true;
	}
	/* The user who asked hears why, in place of the result. */
	if (json_object_del(reply->header, "result") != 0)
		return false;
	json_object_set_new(reply->header, "error", error_to_json(error));
	return true;
}

static bool advance(struct outgoing_reply *reply, struct uplink *uplink, bool may_send)
{
	if (reply->transfer && http_transfer_has_ended(reply->transfer) &&
	    !take_answer(reply, uplink))
		return false;
	if (!reply->transfer && may_send && uplink_is_due(uplink, reply->retry.due_ns))
		reply->transfer = uplink_send(uplink, (struct http_request){.path = "agent/replies",
									    .json = reply->header});
	return clock_monotonic_ns() < reply->stale_ns;
}

static void release(struct outgoing_reply *reply)
{
	http_transfer_destroy(reply->transfer);
	json_decref(reply->header);
}

void replies_advance(struct replies *replies, struct uplink *uplink)
{
	size_t kept = 0;

	VECTOR_EACH(reply, replies) {
		if (advance(reply, uplink, kept < AT_ONCE_LIMIT))
			replies->items[kept++] = *reply;
		else
			release(reply);
	}
	replies->count = kept;
	/* On a slow link a delivery would crowd them out; but endless questions must not starve it.
	 */
	if (!kept)
		uplink->reserved_until_ns = 0;
	else if (!uplink->reserved_until_ns)
		uplink->reserved_until_ns = replies->items[0].stale_ns;
}

void replies_deinit(struct replies *replies)
{
	VECTOR_EACH(reply, replies)
		release(reply);
	vector_deinit(replies);
}
