#include "core/query/filter.h"

#include "core/base/memory.h"
#include "core/profile/arrange.h"
#include "core/query/regions/region_names.h"

enum {
	/* Rows nest no deeper than there are groupings. */
	WITHIN_LIMIT = 16
};

bool *stacks_holding(const struct profile *profile, const bool *functions)
{
	AUTO(call_table) struct call_table *owned = NULL;
	const struct call_table *table = profile_call_table(profile, &owned);
	bool *stacks = NEW_ARRAY(bool, profile->stacks.count);

	for (size_t i = 0; i < profile->stacks.count; i++) {
		uint32_t parent = profile->stacks.items[i].parent;
		bool holds = parent != NO_INDEX && stacks[parent];

		for (size_t call = table->starts.items[i]; call < table->starts.items[i + 1];
		     call++)
			holds |= functions[table->calls.items[call].function];
		stacks[i] = holds;
	}
	return stacks;
}

/* Takes over `wanted`, and leaves in *taken what both have. */
static void narrow(bool **taken, bool *wanted, size_t count)
{
	for (size_t i = 0; *taken && i < count; i++)
		wanted[i] &= (*taken)[i];
	free(*taken);
	*taken = wanted;
}

static struct error *read_execution(struct filter *filter, const char *text)
{
	size_t count = filter->run->executions.count;
	AUTO_FREE char *trimmed = text_trim(text ? text : "");
	uint32_t number = selection_index(trimmed, count + 1);

	if (!*trimmed)
		return NULL;
	if (number != NO_INDEX && number > 0) {
		filter->execution = number - 1;
		return NULL;
	}

	struct error *error =
		error_create(ERROR_NOT_FOUND, NULL, "The run has no execution \"%.80s\"", text);

	return error_with_field(error_with_remedy(error, "Give a number from 1 to %zu.", count),
				"execution");
}

static struct error *read_region(struct filter *filter, const char *text)
{
	if (!region_is_given(text))
		return NULL;
	TRY(region_find(filter->run, text, "run", &filter->region));

	const char *name = filter_region_name(filter);

	narrow(&filter->labels, labels_holding(filter->run, REGION_LABEL, &name, 1),
	       label_member_count(filter->run));
	return NULL;
}

static struct error *read_times(struct filter *filter, const struct selection *selection)
{
	TRY(selection_read_time(selection, selection->from, "from_ns", &filter->from_ns));
	TRY(selection_read_time(selection, selection->to, "to_ns", &filter->to_ns));
	/* A sample without a time is in no range. */
	if (filter->to_ns != INT64_MAX && filter->from_ns < 0)
		filter->from_ns = 0;
	if (filter->from_ns <= filter->to_ns)
		return NULL;
	return error_with_field(error_create(ERROR_INVALID, "Swap the two times.",
					     "The range ends before it starts"),
				"to_ns");
}

static struct error *read_recursion(const char *text, enum recursion *out)
{
	static const char *const names[RECURSION_COUNT] = {"keep", "direct", "all"};
	int index = text && *text ? text_index(text, names, RECURSION_COUNT) : RECURSION_KEEP;

	if (index < 0)
		return error_with_field(error_create(ERROR_INVALID,
						     "Choose one of: keep, direct, all.",
						     "Recursion cannot be \"%.80s\"", text),
					"recursion");
	*out = (enum recursion)index;
	return NULL;
}

static struct error *read_shape(struct filter *filter, const struct selection *selection)
{
	const struct profile *run = filter->run;
	AUTO_FREE bool *focus = NULL;
	AUTO_FREE bool *hidden = NULL;
	struct reshaping shape = {0};

	TRY(selection_read_functions(selection, run, selection->focus, "focus", &focus));
	TRY(selection_read_functions(selection, run, selection->hide, "hide", &hidden));
	TRY(selection_read_switch(selection->fold_inlined, "fold_inlined", &shape.folds_inlined));
	TRY(selection_read_switch(selection->fold_libraries, "fold_libraries",
				  &shape.folds_libraries));
	TRY(read_recursion(selection->recursion, &shape.recursion));
	shape.focus = focus;
	shape.hidden = hidden;
	if (focus)
		narrow(&filter->stacks, stacks_holding(run, focus), run->stacks.count);
	if (!selection->keeps_stacks &&
	    (focus || hidden || shape.folds_inlined || shape.folds_libraries ||
	     shape.recursion != RECURSION_KEEP))
		filter->reshaped = reshaped_create(run, &shape);
	/* It borrows this table too, also from a run that was not arranged. */
	if (filter->reshaped && filter->owned_waits)
		filter->reshaped->profile.wait_index = filter->owned_waits;
	return NULL;
}

static struct error *read_dropped(struct filter *filter, const struct selection *selection)
{
	const struct profile *run = filter->run;
	AUTO_FREE bool *dropped = NULL;

	TRY(selection_read_functions(selection, run, selection->drop, "drop", &dropped));
	if (!dropped)
		return NULL;

	bool *stacks = stacks_holding(run, dropped);

	for (size_t i = 0; i < run->stacks.count; i++)
		stacks[i] = !stacks[i];
	narrow(&filter->stacks, stacks, run->stacks.count);
	return NULL;
}

/* For each recorded stack, whether it ends in one of the frames once it is reshaped. */
static bool *stacks_ending_in(const struct filter *filter, const struct profile *profile,
			      const bool *frames)
{
	AUTO(call_table) struct call_table *owned = NULL;
	const struct call_table *table = profile_call_table(profile, &owned);
	bool *stacks = NEW_ARRAY(bool, filter->run->stacks.count);

	for (uint32_t i = 0; i < filter->run->stacks.count; i++) {
		uint32_t stack = filter->reshaped ? filter->reshaped->stack_of_recorded[i] : i;

		stacks[i] = stack != NO_INDEX && frames[call_table_innermost(table, stack).frame];
	}
	return stacks;
}

static struct error *read_row(struct filter *filter, const char *key)
{
	const struct profile *profile = filter->reshaped ? &filter->reshaped->profile : filter->run;
	enum grouping grouping = BY_FUNCTION;
	AUTO_FREE bool *members = NULL;
	size_t count = 0;

	TRY(groups_read_key(profile, key, &grouping, &members, &count));
	if (grouping_is_of_frames(grouping))
		narrow(&filter->stacks, stacks_ending_in(filter, profile, members),
		       filter->run->stacks.count);
	else if (grouping_is_of_labels(grouping))
		narrow(&filter->labels, TAKE(members), count);
	else
		narrow(grouping == BY_CPU ? &filter->cpus : &filter->threads, TAKE(members), count);
	return NULL;
}

static struct error *read_rows(struct filter *filter, const char *text)
{
	AUTO(text_list) struct text_list keys = {0};

	selection_split(text, &keys);
	if (keys.count > WITHIN_LIMIT)
		return error_with_field(error_create(ERROR_TOO_LARGE, "Give fewer.",
						     "within lists more than %d rows",
						     WITHIN_LIMIT),
					"within");
	VECTOR_EACH(key, &keys)
		TRY(read_row(filter, *key));
	return NULL;
}

struct error *filter_init(struct filter *filter, const struct profile *run,
			  const struct selection *selection)
{
	*filter = (struct filter){
		.run = run, .execution = NO_INDEX, .from_ns = INT64_MIN, .to_ns = INT64_MAX};
	filter->waits = profile_wait_index(run, &filter->owned_waits);
	filter->wait_metric = filter->waits ? filter->waits->metric : NO_INDEX;
	TRY(selection_read_switch(selection->idle, "idle", &filter->includes_idle));
	TRY(labels_read_selection(run, selection->labels, &filter->labels));
	filter->has_chosen_labels = filter->labels != NULL;
	TRY(read_region(filter, selection->region));
	TRY(read_execution(filter, selection->execution));
	TRY(read_times(filter, selection));
	TRY(selection_read_threads(selection, run, &filter->threads));
	TRY(read_dropped(filter, selection));
	TRY(read_shape(filter, selection));
	TRY(read_rows(filter, selection->within));
	filter->takes_all = filter->execution == NO_INDEX && filter->from_ns == INT64_MIN &&
			    !filter->threads && !filter->cpus && !filter->labels && !filter->stacks;
	return NULL;
}

void filter_deinit(struct filter *filter)
{
	reshaped_destroy(TAKE(filter->reshaped));
	free(TAKE(filter->threads));
	free(TAKE(filter->cpus));
	free(TAKE(filter->labels));
	free(TAKE(filter->stacks));
	wait_index_destroy(TAKE(filter->owned_waits));
}
