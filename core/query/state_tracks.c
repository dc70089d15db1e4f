#include "core/query/state_tracks.h"

#include <string.h>

#include "core/base/memory.h"

/* Those before these are the reasons. */
enum state {
	STATE_IDLE = REASON_COUNT,
	STATE_LOST,
	STATE_RUNNING, /* holds the whole lifetime, until the others are taken from it */
	STATE_COUNT
};

static const char *state_name(size_t state)
{
	static const char *const names[] = {"idle", "lost", RUNNING_REASON};

	if (state == REASON_CPU)
		return "runnable";
	return state < REASON_COUNT ? wait_reason_names[state] : names[state - REASON_COUNT];
}

static bool is_shown(const struct filter *filter, uint32_t thread)
{
	return thread != NO_INDEX &&
	       (filter->execution == NO_INDEX ||
		filter->execution == filter->run->threads.items[thread].execution);
}

static void spread_states(struct spread *spreads, const struct filter *filter,
			  const struct bucket_axis *axis, const size_t *track_of_thread)
{
	const struct profile *run = filter->run;

	VECTOR_EACH(row, &run->thread_times) {
		struct spread *track = &spreads[track_of_thread[row->thread] * STATE_COUNT];

		if (!thread_time_is_span(row) || !is_shown(filter, row->thread))
			continue;
		spread_add(&track[STATE_RUNNING], axis, row->from_ns, row->to_ns, 1);
		spread_add(&track[STATE_LOST], axis, row->from_ns, row->to_ns,
			   thread_time_unknown_ns(row) / (double)(row->to_ns - row->from_ns));
	}
	for (size_t i = 0; i < run->samples.count; i++) {
		const struct sample *wait = &run->samples.items[i];

		if (wait->metric != filter->waits->metric || !wait_is_span(wait) ||
		    !is_shown(filter, wait->thread))
			continue;

		bool is_idle = filter->waits->is_idle[i] && !filter->includes_idle;
		size_t state = is_idle ? STATE_IDLE : wait_labels_of(filter->waits, wait)->reason;

		spread_add(&spreads[track_of_thread[wait->thread] * STATE_COUNT + state], axis,
			   wait->time_ns, wait->time_ns + wait->weight, 1);
	}
}

/*
 * A row does not say when its time was lost, and short waits that share a sample are not exactly
 * in their places. What does not fit in a bucket is therefore made up for in the next ones.
 */
static void find_running(double *values, size_t count)
{
	double *running = values + STATE_RUNNING * count;
	double *lost = values + STATE_LOST * count;
	double overdrawn_ns = 0;
	double unplaced_ns = 0;

	for (size_t i = 0; i < count; i++) {
		double rest_ns = running[i] - overdrawn_ns;

		for (size_t state = 0; state < STATE_LOST; state++)
			rest_ns -= values[state * count + i];
		overdrawn_ns = fmax(0, -rest_ns);
		rest_ns = fmax(0, rest_ns);
		unplaced_ns += lost[i];
		lost[i] = fmin(unplaced_ns, rest_ns);
		unplaced_ns -= lost[i];
		running[i] = rest_ns - lost[i];
	}
}

static json_t *states_to_json(const double *values, size_t count)
{
	json_t *json = json_object();

	for (size_t state = 0; state < STATE_COUNT; state++) {
		const double *row = values + state * count;
		size_t first = 0;

		while (first < count && row[first] == 0)
			first++;
		if (first < count)
			json_object_set_new(json, state_name(state), buckets_to_json(row, count));
	}
	return json;
}

json_t *state_tracks_to_json(const struct filter *filter, const struct bucket_axis *axis,
			     const size_t *track_of_thread, size_t track_count)
{
	size_t cells = STATE_COUNT * axis->count;
	AUTO_FREE struct spread *spreads = NEW_ARRAY(struct spread, track_count * STATE_COUNT);
	AUTO_FREE double *values = NEW_ARRAY(double, cells);
	AUTO_FREE double *all = NEW_ARRAY(double, cells);
	json_t *array = json_array();

	spread_states(spreads, filter, axis, track_of_thread);
	for (size_t track = 0; track < track_count; track++) {
		memset(values, 0, cells * sizeof(*values));
		for (size_t state = 0; state < STATE_COUNT; state++) {
			struct spread *spread = &spreads[track * STATE_COUNT + state];

			spread_sum_into(spread, axis, values + state * axis->count);
			spread_deinit(spread);
		}
		find_running(values, axis->count);
		for (size_t i = 0; i < cells; i++)
			all[i] += values[i];
		json_array_append_new(array, states_to_json(values, axis->count));
	}
	json_array_append_new(array, states_to_json(all, axis->count));
	return array;
}
