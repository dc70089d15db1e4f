/* The timeline: cost over time, with a track for each thread. */
#include "core/base/memory.h"
#include "core/query/describe.h"
#include "core/query/report.h"
#include "core/query/state_tracks.h"

enum {
	DEFAULT_BUCKETS = 400,
	BUCKET_LIMIT = 4000,
	DEFAULT_TRACKS = 50,
	TRACK_LIMIT = 1000,
	/* Tracks times buckets, where each of those has a value for several states. */
	STATE_CELL_LIMIT = 400000,
};

struct busy_thread {
	struct amount amount;
	uint32_t member;
	bool is_chosen;
	bool has_states;
	double busy; /* what tracks are ordered by */
};

struct tracks {
	struct weighing weighing; /* of all threads */
	bool *chosen_threads;	  /* NULL for all */
	bool *marked_stacks;	  /* as recorded; NULL for none */

	VECTOR(struct busy_thread) threads; /* by member, and then those that get a track */
	size_t busy_count;
	int64_t duration_ns; /* -1 if no sample has a time */
	struct bucket_axis axis;

	/* Buckets in a row for each listed thread, then for the others, then for all. */
	double *values;
	double *marked;
	json_t *states; /* an array in the same order; NULL without has_states() */
};

static void tracks_deinit(struct tracks *tracks)
{
	weighing_deinit(&tracks->weighing);
	free(tracks->chosen_threads);
	free(tracks->marked_stacks);
	vector_deinit(&tracks->threads);
	free(tracks->values);
	free(tracks->marked);
	json_decref(tracks->states);
}
DEFINE_AUTO_DEINIT(tracks)

static bool *mark_stacks(const struct weighing *weighing, const bool *functions)
{
	const struct filter *filter = &weighing->filter;
	AUTO_FREE bool *marked = stacks_holding(weighing->profile, functions);

	if (!filter->reshaped)
		return TAKE(marked);

	const uint32_t *stacks = filter->reshaped->stack_of_recorded;
	bool *recorded = NEW_ARRAY(bool, filter->run->stacks.count);

	for (size_t i = 0; i < filter->run->stacks.count; i++)
		recorded[i] = stacks[i] != NO_INDEX && marked[stacks[i]];
	return recorded;
}

/* States are of a thread's whole life, so in a region the tracks show its own costs instead. */
static bool has_states(const struct tracks *tracks)
{
	return tracks->weighing.filter.waits && !tracks->weighing.filter.region;
}

/* What a run with waits adds to each thread. Returns the latest time at which one lived. */
static int64_t weigh_states(struct tracks *tracks)
{
	struct weighing *weighing = &tracks->weighing;
	const struct profile *profile = weighing->profile;
	AUTO_FREE struct thread_times *times = thread_times_find(&weighing->filter);
	int64_t latest_ns = -1;

	for (size_t i = 0; i < tracks->threads.count; i++) {
		tracks->threads.items[i].has_states =
			has_states(tracks) && times[i].lifetime_ns > 0;
		/* A thread that only runs has no wait-time, but must come before idle ones. */
		if (weighing->scale.has_waits && weighing->scale.plus_base == NO_INDEX &&
		    weighing->filter.takes_all)
			tracks->threads.items[i].busy += times[i].running_ns;
	}
	VECTOR_EACH(row, &profile->thread_times)
		latest_ns = thread_time_is_span(row) ? MAX(latest_ns, row->to_ns - 1) : latest_ns;
	VECTOR_EACH(sample, &profile->samples) {
		const bool *chosen = tracks->chosen_threads;

		if (sample->metric == weighing->filter.wait_metric && wait_is_span(sample))
			latest_ns = MAX(latest_ns, sample->time_ns + sample->weight - 1);
		if (weighing_is_idle(weighing, sample) && weighing_sees(weighing, sample) &&
		    (!chosen || chosen[thread_member(profile, sample)]))
			weighing->idle_ns += weighing_value(weighing, sample);
	}
	return latest_ns;
}

static void weigh_threads(struct tracks *tracks)
{
	const struct weighing *weighing = &tracks->weighing;
	const struct profile *profile = weighing->profile;
	int64_t latest_ns = -1;

	VECTOR_RESIZE(&tracks->threads, profile->threads.count + 1);
	VECTOR_EACH(sample, &profile->samples) {
		latest_ns = sample->time_ns > latest_ns ? sample->time_ns : latest_ns;
		if (weighing_takes(weighing, sample))
			amount_add(&tracks->threads.items[thread_member(profile, sample)].amount,
				   (struct amount){weighing_value(weighing, sample), 1});
	}
	VECTOR_EACH(thread, &tracks->threads) {
		amount_add(&tracks->weighing.total, thread->amount);
		thread->busy = thread->amount.value;
	}
	if (weighing->filter.waits) {
		int64_t lived_ns = weigh_states(tracks);

		latest_ns = MAX(latest_ns, lived_ns);
	}
	tracks->duration_ns = latest_ns < 0 || latest_ns == INT64_MAX ? -1 : latest_ns + 1;
	VECTOR_EACH(execution, &profile->executions) {
		if (tracks->duration_ns >= 0 && execution->elapsed_ns > tracks->duration_ns)
			tracks->duration_ns = execution->elapsed_ns;
	}
}

static int compare_threads(const void *left_item, const void *right_item, void *chosen_go_first)
{
	const struct busy_thread *left = left_item;
	const struct busy_thread *right = right_item;
	int order = chosen_go_first ? COMPARE(right->is_chosen, left->is_chosen) : 0;

	if (!order)
		order = COMPARE(right->busy, left->busy);
	return order ? order : COMPARE(left->member, right->member);
}

/* Returns the cost of the chosen threads. */
static struct amount list_threads(struct tracks *tracks, size_t limit)
{
	struct amount chosen = {0};
	size_t chosen_count = 0;

	for (uint32_t i = 0; i < tracks->threads.count; i++) {
		struct busy_thread thread = tracks->threads.items[i];

		thread.member = i;
		thread.is_chosen = tracks->chosen_threads && tracks->chosen_threads[i];
		if (thread.is_chosen || !tracks->chosen_threads)
			amount_add(&chosen, thread.amount);
		if (thread.is_chosen || thread.amount.samples || thread.has_states)
			tracks->threads.items[tracks->busy_count++] = thread;
		chosen_count += thread.is_chosen;
	}
	tracks->threads.count = tracks->busy_count;
	VECTOR_KEEP_FIRST(&tracks->threads, chosen_count > limit ? chosen_count : limit,
			  compare_threads, tracks);
	/* Choosing a thread does not move its track. */
	VECTOR_KEEP_FIRST(&tracks->threads, 0, compare_threads, NULL);
	return chosen;
}

static void divide_time(struct tracks *tracks, size_t wanted)
{
	const struct filter *filter = &tracks->weighing.filter;

	tracks->axis.from_ns = filter->from_ns > 0 ? filter->from_ns : 0;
	tracks->axis.to_ns = filter->to_ns == INT64_MAX ? tracks->duration_ns : filter->to_ns;
	if (tracks->duration_ns < 0 || tracks->axis.to_ns <= tracks->axis.from_ns) {
		tracks->axis.to_ns = tracks->axis.from_ns;
		return;
	}

	int64_t last_ns = tracks->axis.to_ns - tracks->axis.from_ns - 1;

	if (filter->waits)
		wanted = MIN(wanted,
			     STATE_CELL_LIMIT / MAX(1, MIN(tracks->threads.count, TRACK_LIMIT)));
	tracks->axis.bucket_ns = last_ns / (int64_t)wanted + 1;
	tracks->axis.count = (size_t)(last_ns / tracks->axis.bucket_ns + 1);
}

/* `rows` is `values` or `marked`. */
static void add_up_all(const struct tracks *tracks, double *rows)
{
	double *all = rows + (tracks->threads.count + 1) * tracks->axis.count;

	for (const double *row = rows; row < all; row += tracks->axis.count) {
		for (size_t i = 0; i < tracks->axis.count; i++)
			all[i] += row[i];
	}
}

static void add_points(struct tracks *tracks, const size_t *rows)
{
	const struct weighing *weighing = &tracks->weighing;
	const struct profile *profile = weighing->profile;
	const struct bucket_axis axis = tracks->axis;

	VECTOR_EACH(sample, &profile->samples) {
		if (sample->time_ns < axis.from_ns || sample->time_ns >= axis.to_ns ||
		    weighing_is_span(weighing, sample) || !weighing_takes(weighing, sample))
			continue;

		double value = scale_value(&weighing->scale, sample);
		size_t at = rows[thread_member(profile, sample)] * axis.count +
			    (size_t)((sample->time_ns - axis.from_ns) / axis.bucket_ns);

		tracks->values[at] += value;
		if (tracks->marked_stacks && tracks->marked_stacks[sample->stack])
			tracks->marked[at] += value;
	}
}

/* Adds the waits of these stacks, or of all, to `sums`, which is `values` or `marked`. */
static void add_spans(const struct tracks *tracks, const size_t *rows, const bool *stacks,
		      double *sums)
{
	const struct weighing *weighing = &tracks->weighing;
	size_t row_count = tracks->threads.count + 1;
	AUTO_FREE struct spread *spreads = NEW_ARRAY(struct spread, row_count);

	VECTOR_EACH(sample, &weighing->profile->samples) {
		if (weighing_is_span(weighing, sample) && (!stacks || stacks[sample->stack]) &&
		    weighing_takes(weighing, sample))
			spread_add(&spreads[rows[thread_member(weighing->profile, sample)]],
				   &tracks->axis, sample->time_ns, sample->time_ns + sample->weight,
				   1);
	}
	for (size_t i = 0; i < row_count; i++) {
		spread_sum_into(&spreads[i], &tracks->axis, sums + i * tracks->axis.count);
		spread_deinit(&spreads[i]);
	}
}

static void fill_buckets(struct tracks *tracks)
{
	const struct weighing *weighing = &tracks->weighing;
	size_t members = weighing->profile->threads.count + 1;
	size_t listed = tracks->threads.count;
	AUTO_FREE size_t *rows = NEW_ARRAY(size_t, members);

	tracks->values = NEW_ARRAY(double, (listed + 2) * tracks->axis.count);
	tracks->marked = NEW_ARRAY(double, (listed + 2) * tracks->axis.count);
	for (size_t i = 0; i < members; i++)
		rows[i] = listed;
	for (size_t i = 0; i < listed; i++)
		rows[tracks->threads.items[i].member] = i;
	if (has_states(tracks))
		tracks->states =
			state_tracks_to_json(&weighing->filter, &tracks->axis, rows, listed + 1);
	if (tracks->axis.count == 0)
		return;
	add_points(tracks, rows);
	if (weighing->scale.has_waits)
		add_spans(tracks, rows, NULL, tracks->values);
	if (weighing->scale.has_waits && tracks->marked_stacks)
		add_spans(tracks, rows, tracks->marked_stacks, tracks->marked);
	add_up_all(tracks, tracks->values);
	add_up_all(tracks, tracks->marked);
}

static json_t *track_to_json(const struct tracks *tracks, size_t row, double total)
{
	size_t count = tracks->axis.count;

	return json_pack("{so so so sO?}", "total", json_quantity(total), "values",
			 buckets_to_json(tracks->values + row * count, count), "marked",
			 tracks->marked_stacks
				 ? buckets_to_json(tracks->marked + row * count, count)
				 : json_null(),
			 "states", json_array_get(tracks->states, row));
}

static void set_tracks(json_t *json, const struct tracks *tracks)
{
	size_t listed = tracks->threads.count;
	double total = tracks->weighing.total.value;
	double others = total;
	json_t *threads = json_array();

	for (size_t i = 0; i < listed; i++) {
		const struct busy_thread *thread = &tracks->threads.items[i];
		json_t *track = track_to_json(tracks, i, thread->amount.value);

		describe_thread(track, tracks->weighing.profile, thread->member);
		json_array_append_new(threads, track);
		others -= thread->amount.value;
	}
	json_object_set_new(json, "all", track_to_json(tracks, listed + 1, total));
	json_object_set_new(json, "others",
			    listed < tracks->busy_count ? track_to_json(tracks, listed, others)
							: json_null());
	json_set_integer(json, "thread_count", (int64_t)tracks->busy_count);
	json_object_set_new(json, "threads", threads);
}

static void set_axis(json_t *json, const struct tracks *tracks)
{
	json_object_set_new(json, "duration_ns",
			    tracks->duration_ns < 0 ? json_null()
						    : json_integer(tracks->duration_ns));
	json_set_integer(json, "executions", (int64_t)tracks->weighing.profile->executions.count);
	json_set_integer(json, "from_ns", tracks->axis.from_ns);
	json_set_integer(json, "to_ns", tracks->axis.to_ns);
	json_object_set_new(json, "bucket_ns",
			    tracks->axis.count ? json_integer(tracks->axis.bucket_ns)
					       : json_null());
}

/* A page has only their ids, and needs their names to show what is selected. */
static json_t *named_functions(const struct profile *profile,
			       const struct timeline_request *request)
{
	const struct selection *selection = &request->selection;
	AUTO(text_list) struct text_list ids = {0};
	AUTO(map) struct map listed = {0};
	json_t *array = json_array();

	selection_split(selection->focus, &ids);
	selection_split(selection->drop, &ids);
	selection_split(selection->hide, &ids);
	selection_split(request->function, &ids);
	VECTOR_EACH(id, &ids) {
		uint32_t function = selection_index(*id, profile->functions.count);

		if (function == NO_INDEX ||
		    group_number(&listed, function) < json_array_size(array))
			continue;
		json_array_append_new(array, json_object());
		describe_function(json_array_get(array, listed.count - 1), profile, function);
	}
	return array;
}

static struct error *check_limits(const struct timeline_request *request)
{
	if (request->buckets > BUCKET_LIMIT)
		return error_with_field(
			error_create(ERROR_INVALID, "Choose a shorter range instead.",
				     "A timeline has at most %d buckets", BUCKET_LIMIT),
			"buckets");
	if (request->limit > TRACK_LIMIT)
		return error_with_field(error_create(ERROR_INVALID, "Choose others by `threads`.",
						     "A timeline has at most %d threads",
						     TRACK_LIMIT),
					"limit");
	return NULL;
}

struct error *query_timeline(const struct profile *profile, const struct timeline_request *request,
			     json_t **out)
{
	AUTO(tracks) struct tracks tracks = {0};
	AUTO_FREE bool *marked = NULL;
	struct selection of_all_threads = request->selection;

	of_all_threads.threads = NULL;
	/* Only these two look at what a stack has become. */
	of_all_threads.keeps_stacks = !request->function && !of_all_threads.within;
	TRY(check_limits(request));
	TRY(selection_read_threads(&request->selection, profile, &tracks.chosen_threads));
	TRY(selection_read_functions(&request->selection, profile, request->function, "function",
				     &marked));
	TRY(weighing_init_unsummed(&tracks.weighing, profile, &of_all_threads));
	if (marked)
		tracks.marked_stacks = mark_stacks(&tracks.weighing, marked);
	weigh_threads(&tracks);

	struct amount chosen =
		list_threads(&tracks, request->limit ? request->limit : DEFAULT_TRACKS);
	json_t *json = weighing_to_json(&tracks.weighing);

	divide_time(&tracks, request->buckets ? request->buckets : DEFAULT_BUCKETS);
	fill_buckets(&tracks);
	amount_set_json(json, chosen);
	json_object_set_new(json, "metrics", metrics_to_json(profile));
	json_object_set_new(json, "functions", named_functions(tracks.weighing.profile, request));
	set_axis(json, &tracks);
	set_tracks(json, &tracks);
	*out = json;
	return NULL;
}
