/* Runs and their results. */
#include "web/api_runs.h"

#include <inttypes.h>

#include "core/findings/verdict.h"
#include "core/profile/run_labels.h"
#include "core/query/query.h"
#include "web/handlers.h"
#include "web/task_json.h"

struct error *api_get_run(struct request *request, json_t **out)
{
	*out = run_to_json(request, &request->task, request->run);
	return NULL;
}

struct error *api_run_output(struct request *request, json_t **out)
{
	AUTO(run_output) struct run_output output = {0};

	TRY(scheduler_get_output(request->server->scheduler, request->run, &output));

	const char *bytes = buffer_text(&output.bytes);
	int64_t dropped_bytes = output.total_bytes - (int64_t)output.bytes.size;
	/* Text that is whole is not split, as that could cut a character in two. */
	size_t head_size = dropped_bytes ? (size_t)output.head_bytes : output.bytes.size;

	*out = json_object();
	json_object_set_new(*out, "head", json_text_bytes(bytes, head_size));
	json_object_set_new(*out, "tail",
			    json_text_bytes(bytes + head_size, output.bytes.size - head_size));
	json_set_integer(*out, "total_bytes", output.total_bytes);
	json_set_integer(*out, "dropped_bytes", dropped_bytes);
	return NULL;
}

struct error *require_data(const struct request *request, struct run *run)
{
	scheduler_refresh_run(request->server->scheduler, run);
	if (run->status.has_data)
		return NULL;
	if (run->status.state == RUN_QUEUED || run->status.state == RUN_RUNNING)
		return error_create(ERROR_CONFLICT, "Ask again once it is recording.",
				    "Run %" PRId64 " has no data yet", run->id);
	return error_create(ERROR_CONFLICT, "Run the task again.",
			    "Run %" PRId64 " %s before it had any data", run->id,
			    run->status.state == RUN_FAILED ? "failed" : "was stopped");
}

struct error *lease_profile(const struct request *request, struct run *run,
			    struct profile_lease *lease)
{
	TRY(require_data(request, run));
	return profile_cache_acquire(request->server->cache, run->id, lease);
}

struct error *read_labels(const struct request *request, struct text_list *out)
{
	AUTO(text_list) struct text_list values = {0};

	request_parameters(request, "label", &values);
	VECTOR_EACH(value, &values)
		TRY(run_labels_add(out, *value));
	return NULL;
}

struct error *read_state(const struct request *request, const char **out)
{
	*out = request_parameter(request, "state");
	if (!*out || text_index(*out, run_state_names, RUN_STATE_COUNT) >= 0)
		return NULL;
	return error_with_field(
		error_create(ERROR_INVALID,
			     "Choose one of: queued, running, done, stopped, failed.",
			     "There is no state \"%.80s\"", *out),
		"state");
}

struct selection read_selection(const struct request *request)
{
	struct selection selection = {0};

	for (size_t i = 0; i < SELECTION_OPTION_COUNT; i++)
		*selection_slot(&selection, &selection_options[i]) =
			request_parameter(request, selection_options[i].parameter);
	return selection;
}

struct error *read_count(const struct request *request, const char *name, size_t *out)
{
	int64_t count = 0;

	TRY(request_number(request, name, INT64_MAX, &count));
	*out = (size_t)count;
	return NULL;
}

struct error *api_run_summary(struct request *request, json_t **out)
{
	const struct summary_request query = {.selection = read_selection(request)};
	AUTO(profile_lease) struct profile_lease lease = {0};

	TRY(lease_profile(request, request->run, &lease));
	return query_summary(lease.profile, &query, out);
}

struct error *api_run_hotspot_task(struct request *request, json_t **out)
{
	const char *event = request_parameter(request, "event");
	AUTO(profile_lease) struct profile_lease lease = {0};

	TRY(lease_profile(request, request->run, &lease));
	*out = next_hotspot_to_json(lease.profile, event && *event ? event : NULL);
	return NULL;
}

struct error *api_run_report(struct request *request, json_t **out)
{
	struct report_request query = {.selection = read_selection(request),
				       .by = request_parameter(request, "by"),
				       .search = request_parameter(request, "search"),
				       .sort = request_parameter(request, "sort"),
				       .own = request_parameter(request, "own"),
				       .columns = request_parameter(request, "columns"),
				       .brief = request_parameter(request, "brief")};
	AUTO(profile_lease) struct profile_lease lease = {0};

	TRY(read_count(request, "limit", &query.limit));
	TRY(lease_profile(request, request->run, &lease));
	return query_report(lease.profile, &query, out);
}

struct error *api_run_timeline(struct request *request, json_t **out)
{
	struct timeline_request query = {.selection = read_selection(request),
					 .function = request_parameter(request, "function")};
	AUTO(profile_lease) struct profile_lease lease = {0};

	TRY(read_count(request, "buckets", &query.buckets));
	TRY(read_count(request, "limit", &query.limit));
	TRY(lease_profile(request, request->run, &lease));
	return query_timeline(lease.profile, &query, out);
}

struct error *api_run_source(struct request *request, json_t **out)
{
	struct source_request query = {.selection = read_selection(request),
				       .columns = request_parameter(request, "columns")};
	AUTO(profile_lease) struct profile_lease lease = {0};
	int64_t function = 0;

	TRY(request_required_number(request, "function", UINT32_MAX, &function));
	TRY(lease_profile(request, request->run, &lease));
	query.function = (uint32_t)function;
	return query_source(lease.profile, &query, out);
}
