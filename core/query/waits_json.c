/* The answer about a run's waits. */
#include <sys/param.h>

#include "core/query/describe.h"
#include "core/query/report.h"
#include "core/query/waits.h"

enum {
	DEFAULT_ROWS = 100,
	ROW_LIMIT = 1000,
	SITES_OF_A_GROUP = 10
};

static double mean_of(double total, double count)
{
	return count > 0 ? rint(total / count) : NAN;
}

static void set_sum(json_t *json, const struct wait_sum *sum)
{
	json_set_quantity(json, "total", sum->total_ns);
	json_set_quantity(json, "waits", sum->waits);
	json_set_quantity(json, "mean_ns", mean_of(sum->total_ns, sum->waits));
	json_set_quantity(json, "longest_ns", rint(sum->longest_ns));
}

static void set_sites(json_t *json, const struct profile *profile, const struct wait_group *group,
		      size_t limit)
{
	json_t *array = json_array();

	for (size_t i = 0; i < MIN(group->sites.count, limit); i++) {
		const struct wait_site *site = &group->sites.items[i];
		const struct frame *frame = &profile->frames.items[site->frame];
		json_t *row = json_object();

		describe_function(row, profile, frame->function);
		describe_place(row, profile, frame->file, frame->line);
		json_set_text(row, "reason", wait_reason_names[site->reason]);
		json_set_text(row, "syscall",
			      site->syscall ? profile_string(profile, site->syscall) : NULL);
		set_sum(row, &site->sum);
		json_array_append_new(array, row);
	}
	json_object_set_new(json, "sites", array);
	json_set_integer(json, "site_count", (int64_t)group->sites.count);
}

/* A condition variable may have a name too, and a lock may have none. */
static char *group_key(const struct wait_group *group, enum grouping grouping)
{
	if (grouping == BY_LOCK)
		return text_format("lock:%u,reason:%u", group->member, group->member);
	return text_format("%s:%u", grouping_names[grouping], group->member);
}

static json_t *groups_to_json(const struct waits *waits, const wait_group_list *groups,
			      enum grouping grouping, size_t limit)
{
	json_t *array = json_array();

	for (size_t i = 0; i < MIN(groups->count, limit); i++) {
		const struct wait_group *group = &groups->items[i];
		AUTO_FREE char *key = group_key(group, grouping);
		json_t *json = json_object();

		json_set_text(json, grouping_names[grouping], group->name);
		if (grouping == BY_SYSCALL)
			json_set_text(json, "reason", wait_reason_names[group->reason]);
		set_sum(json, &group->sum);
		json_set_quantity(json, "idle_ns", group->sum.idle_ns);
		json_set_integer(json, "threads", (int64_t)group->threads);
		json_set_text(json, "within", key);
		set_sites(json, waits->weighing.profile, group, SITES_OF_A_GROUP);
		json_array_append_new(array, json);
	}
	return array;
}

static json_t *times_to_json(const struct thread_times *times)
{
	json_t *json = json_object();

	json_set_quantity(json, "lifetime_ns", times->lifetime_ns);
	json_set_quantity(json, "running_ns", times->running_ns);
	json_set_quantity(json, "runnable_ns", times->runnable_ns);
	json_set_quantity(json, "blocked_ns", times->blocked_ns);
	json_set_quantity(json, "unknown_ns", times->unknown_ns);
	json_set_quantity(json, "idle_ns", times->idle_ns);
	json_set_quantity(json, "delays", times->delays);
	json_set_quantity(json, "mean_delay_ns", mean_of(times->runnable_ns, times->delays));
	json_set_quantity(json, "longest_delay_ns", times->longest_delay_ns);
	return json;
}

static json_t *thread_to_json(const struct profile *profile, const struct waiting_thread *thread)
{
	AUTO_FREE char *key = text_format("%s:%u", grouping_names[BY_THREAD], thread->member);
	json_t *reasons = json_object();
	json_t *json = json_object();

	for (size_t i = 0; i < REASON_COUNT; i++) {
		if (thread->reasons_ns[i] != 0)
			json_set_quantity(reasons, wait_reason_names[i], thread->reasons_ns[i]);
	}
	describe_thread(json, profile, thread->member);
	json_set_text(json, "within", key);
	json_set_quantity(json, "total", thread->sum.total_ns);
	json_set_quantity(json, "waits", thread->sum.waits);
	json_object_set_new(json, "reasons", reasons);
	json_object_update_new(json, times_to_json(&thread->times));
	return json;
}

static json_t *waits_to_json(const struct waits *waits, size_t limit)
{
	const struct profile *profile = waits->weighing.profile;
	json_t *json = weighing_to_json(&waits->weighing);
	json_t *threads = json_array();

	for (size_t i = 0; i < MIN(waits->threads.count, limit); i++)
		json_array_append_new(threads, thread_to_json(profile, &waits->threads.items[i]));
	json_set_quantity(json, "waits", waits->all.sum.waits);
	json_object_set_new(json, "states",
			    waits->is_known ? times_to_json(&waits->times) : json_null());
	json_object_set_new(json, "reasons",
			    groups_to_json(waits, &waits->reasons, BY_REASON, REASON_COUNT));
	json_object_set_new(json, "locks", groups_to_json(waits, &waits->locks, BY_LOCK, limit));
	json_set_integer(json, "lock_count", (int64_t)waits->locks.count);
	json_object_set_new(json, "syscalls",
			    groups_to_json(waits, &waits->syscalls, BY_SYSCALL, limit));
	json_set_integer(json, "syscall_count", (int64_t)waits->syscalls.count);
	set_sites(json, profile, &waits->all, limit);
	json_object_set_new(json, "threads", threads);
	json_set_integer(json, "thread_count", (int64_t)waits->threads.count);
	return json;
}

struct error *query_waits(const struct profile *profile, const struct waits_request *request,
			  json_t **out)
{
	AUTO(waits) struct waits waits = {0};

	if (request->limit > ROW_LIMIT && !request->selection.is_typed)
		return error_with_field(
			error_create(ERROR_INVALID, "A report by lock or by thread has them all.",
				     "A list of waits has at most %d rows", ROW_LIMIT),
			"limit");
	TRY(waits_init(&waits, profile, &request->selection));
	*out = waits_to_json(&waits, request->limit ? request->limit : DEFAULT_ROWS);
	return NULL;
}
