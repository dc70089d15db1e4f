#include "agent/remote/uplink.h"

#include "core/base/clock.h"

struct http_transfer *uplink_send(struct uplink *uplink, struct http_request request)
{
	request.bearer = uplink->secret;
	return http_transfer_create(uplink->client, &request);
}

struct error *uplink_finish(struct uplink *uplink, struct http_transfer **transfer,
			    struct http_response *out)
{
	struct error *error = http_transfer_finish(TAKE(*transfer), out);

	/* A proxy's own 401 has no such JSON, and says nothing of this node. */
	if (out->status == 401 && out->json && !uplink->dismissal)
		uplink->dismissal = error_from_json(out->json);
	return error;
}

bool uplink_is_due(struct uplink *uplink, int64_t due_ns)
{
	if (clock_monotonic_ns() >= due_ns)
		return true;
	if (due_ns < uplink->wake_ns)
		uplink->wake_ns = due_ns;
	return false;
}

bool response_is_refusal(const struct http_response *response)
{
	int status = response->status;

	return (status >= 400 && status < 500 && status != 408 && status != 429) ||
	       (status == 500 && text_equals(json_get_text(response->json, "kind"), "corrupt"));
}

struct error *uplink_strange_answer(void)
{
	return error_create(ERROR_FAILED, "Check the server's address, and any proxy before it.",
			    "The answer is not a Perfboard server's");
}
