/* The timeline: cost over time, with a track for each thread. */
#include "core/base/memory.h"
#include "core/query/describe.h"
#include "core/query/report.h"

enum {
	DEFAULT_BUCKETS = 400,
	BUCKET_LIMIT = 4000,
	DEFAULT_TRACKS = 50,
	TRACK_LIMIT = 1000,
};

struct busy_thread {
	struct amount amount;
	uint32_t member;
	bool is_chosen;
};

struct tracks {
	struct weighing weighing; /* of all threads */
	bool *chosen_threads;	  /* NULL for all */
	bool *marked_stacks;	  /* as recorded; NULL for none */

	VECTOR(struct busy_thread) threads; /* by member, and then those that get a track */
	size_t busy_count;
	int64_t duration_ns; /* -1 if no sample has a time */
	int64_t from_ns;
	int64_t to_ns;
	int64_t bucket_ns;
	size_t bucket_count;

	/* Buckets in a row for each listed thread, then for the others, then for all. */
	double *values;
	double *marked;
};

static void tracks_deinit(struct tracks *tracks)
{
	weighing_deinit(&tracks->weighing);
	free(tracks->chosen_threads);
	free(tracks->marked_stacks);
	vector_deinit(&tracks->threads);
	free(tracks->values);
	free(tracks->marked);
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
				   (struct amount){scale_value(&weighing->scale, sample), 1});
	}
	VECTOR_EACH(thread, &tracks->threads)
		amount_add(&tracks->weighing.total, thread->amount);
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
		order = COMPARE(right->amount.value, left->amount.value);
	return order ? order : COMPARE(left->member, right->member);
}

/* Returns the cost of the chosen threads. */
static struct amount list_threads(struct tracks *tracks, size_t limit)
{
	struct amount chosen = {0};
	size_t chosen_count = 0;

	for (uint32_t i = 0; i < tracks->threads.count; i++) {
		struct busy_thread thread = {tracks->threads.items[i].amount, i,
					     tracks->chosen_threads && tracks->chosen_threads[i]};

		if (thread.is_chosen || !tracks->chosen_threads)
			amount_add(&chosen, thread.amount);
		if (thread.is_chosen || thread.amount.samples)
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

	tracks->from_ns = filter->from_ns > 0 ? filter->from_ns : 0;
	tracks->to_ns = filter->to_ns == INT64_MAX ? tracks->duration_ns : filter->to_ns;
	if (tracks->duration_ns < 0 || tracks->to_ns <= tracks->from_ns) {
		tracks->to_ns = tracks->from_ns;
		return;
	}

	int64_t last_ns = tracks->to_ns - tracks->from_ns - 1;

	tracks->bucket_ns = last_ns / (int64_t)wanted + 1;
	tracks->bucket_count = (size_t)(last_ns / tracks->bucket_ns + 1);
}

/* `rows` is `values` or `marked`. */
static void add_up_all(const struct tracks *tracks, double *rows)
{
	double *all = rows + (tracks->threads.count + 1) * tracks->bucket_count;

	for (const double *row = rows; row < all; row += tracks->bucket_count) {
		for (size_t i = 0; i < tracks->bucket_count; i++)
			all[i] += row[i];
	}
}

static void fill_buckets(struct tracks *tracks)
{
	const struct weighing *weighing = &tracks->weighing;
	const struct profile *profile = weighing->profile;
	size_t listed = tracks->threads.count;
	AUTO_FREE size_t *row_starts = NEW_ARRAY(size_t, profile->threads.count + 1);

	tracks->values = NEW_ARRAY(double, (listed + 2) * tracks->bucket_count);
	tracks->marked = NEW_ARRAY(double, (listed + 2) * tracks->bucket_count);
	for (size_t i = 0; i <= profile->threads.count; i++)
		row_starts[i] = listed * tracks->bucket_count;
	for (size_t i = 0; i < listed; i++)
		row_starts[tracks->threads.items[i].member] = i * tracks->bucket_count;
	if (tracks->bucket_count == 0)
		return;
	VECTOR_EACH(sample, &profile->samples) {
		if (sample->time_ns < tracks->from_ns || sample->time_ns >= tracks->to_ns ||
		    !weighing_takes(weighing, sample))
			continue;

		double value = scale_value(&weighing->scale, sample);
		size_t at = row_starts[thread_member(profile, sample)] +
			    (size_t)((sample->time_ns - tracks->from_ns) / tracks->bucket_ns);

		tracks->values[at] += value;
		if (tracks->marked_stacks && tracks->marked_stacks[sample->stack])
			tracks->marked[at] += value;
	}
	add_up_all(tracks, tracks->values);
	add_up_all(tracks, tracks->marked);
}

static json_t *buckets_to_json(const struct tracks *tracks, const double *rows, size_t row)
{
	AUTO_JSON json_t *zero = json_integer(0);
	json_t *array = json_array();

	for (size_t i = 0; i < tracks->bucket_count; i++) {
		double value = rows[row * tracks->bucket_count + i];

		json_array_append_new(array, value != 0 ? json_quantity(value) : json_incref(zero));
	}
	return array;
}

static json_t *track_to_json(const struct tracks *tracks, size_t row, double total)
{
	return json_pack("{so so so}", "total", json_quantity(total), "values",
			 buckets_to_json(tracks, tracks->values, row), "marked",
			 tracks->marked_stacks ? buckets_to_json(tracks, tracks->marked, row)
					       : json_null());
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
	json_set_integer(json, "from_ns", tracks->from_ns);
	json_set_integer(json, "to_ns", tracks->to_ns);
	json_object_set_new(json, "bucket_ns",
			    tracks->bucket_count ? json_integer(tracks->bucket_ns) : json_null());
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
