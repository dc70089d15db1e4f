#include "core/query/rows.h"

#include "core/base/buffer.h"
#include "core/base/memory.h"

struct row {
	struct cost cost;
	uint32_t subject; /* the function, frame, module or thread that it stands for */
	bool is_inlined;
};

typedef VECTOR(struct row) row_vector;

struct grouping {
	const char *name;
	void (*collect)(const struct weighing *weighing, row_vector *rows); /* one for each group */
	void (*describe)(const struct profile *profile, const struct row *row, json_t *json);
};

/* Tallies the groups. A row's subject is one of its frames. */
static void collect_frames(const struct weighing *weighing, const uint32_t *group_of_frame,
			   size_t group_count, row_vector *rows)
{
	const struct profile *profile = weighing->profile;
	AUTO_FREE struct cost *costs = tally_frames(weighing, group_of_frame, group_count);

	VECTOR_RESIZE(rows, group_count);
	for (uint32_t i = 0; i < profile->frames.count; i++) {
		uint32_t group = group_of_frame[i];

		rows->items[group] = (struct row){costs[group], i, true};
	}
	for (size_t i = 0; i < profile->frames.count; i++) {
		if (profile->frames.items[i].caller == NO_INDEX)
			rows->items[group_of_frame[i]].is_inlined = false;
	}
}

static void collect_functions(const struct weighing *weighing, row_vector *rows)
{
	const struct profile *profile = weighing->profile;
	AUTO_FREE uint32_t *groups = NEW_ARRAY(uint32_t, profile->frames.count);

	for (size_t i = 0; i < profile->frames.count; i++)
		groups[i] = profile->frames.items[i].function;
	collect_frames(weighing, groups, profile->functions.count, rows);
	for (uint32_t i = 0; i < rows->count; i++)
		rows->items[i].subject = i;
}

static void collect_lines(const struct weighing *weighing, row_vector *rows)
{
	const struct profile *profile = weighing->profile;
	AUTO_FREE uint32_t *groups = NEW_ARRAY(uint32_t, profile->frames.count);
	AUTO(map) struct map lines = {0};
	AUTO(map) struct map function_lines = {0};

	for (size_t i = 0; i < profile->frames.count; i++) {
		const struct frame *frame = &profile->frames.items[i];
		uint32_t line = group_number(&lines, map_pair_key(frame->file, frame->line));

		groups[i] = group_number(&function_lines, map_pair_key(frame->function, line));
	}
	collect_frames(weighing, groups, function_lines.count, rows);
}

static void collect_modules(const struct weighing *weighing, row_vector *rows)
{
	const struct profile *profile = weighing->profile;
	AUTO_FREE uint32_t *groups = NEW_ARRAY(uint32_t, profile->frames.count);

	for (size_t i = 0; i < profile->frames.count; i++)
		groups[i] = frame_function(profile, i)->module;
	collect_frames(weighing, groups, profile->modules.count, rows);
}

/* The last row has the samples without a thread. */
static void collect_threads(const struct weighing *weighing, row_vector *rows)
{
	const struct profile *profile = weighing->profile;
	size_t count = profile->threads.count;

	VECTOR_RESIZE(rows, count + 1);
	VECTOR_EACH(sample, &profile->samples) {
		size_t thread = sample->thread == NO_INDEX ? count : sample->thread;

		if (weighing_takes(weighing, sample))
			amount_add(&rows->items[thread].cost.self,
				   (struct amount){scale_value(&weighing->scale, sample), 1});
	}
	for (uint32_t i = 0; i <= count; i++) {
		rows->items[i].cost.total = rows->items[i].cost.self;
		rows->items[i].subject = i < count ? i : NO_INDEX;
	}
}

static void set_module(json_t *json, const struct profile *profile, const struct function *function)
{
	json_set_text(json, "module",
		      profile_string(profile, function_module(profile, function)->name));
}

static void set_function(json_t *json, const struct profile *profile, uint32_t index)
{
	const struct function *function = &profile->functions.items[index];
	const char *signature = profile_string(profile, function->signature);

	json_set_text(json, "function", profile_string(profile, function->name));
	json_set_integer(json, "function_id", index);
	json_set_text(json, "signature", *signature ? signature : NULL);
	set_module(json, profile, function);
}

static void set_place(json_t *json, const struct profile *profile, uint32_t file, uint32_t line)
{
	json_set_text(json, "file", file_path(profile, file));
	if (line)
		json_set_integer(json, "line", line);
}

static void describe_function(const struct profile *profile, const struct row *row, json_t *json)
{
	const struct function *function = &profile->functions.items[row->subject];

	set_function(json, profile, row->subject);
	set_place(json, profile, function->file, function->line);
	json_set_bool(json, "inlined", row->is_inlined);
}

static void describe_line(const struct profile *profile, const struct row *row, json_t *json)
{
	const struct frame *frame = &profile->frames.items[row->subject];

	set_function(json, profile, frame->function);
	set_place(json, profile, frame->file, frame->line);
	json_set_bool(json, "inlined", row->is_inlined);
}

static void describe_module(const struct profile *profile, const struct row *row, json_t *json)
{
	set_module(json, profile, frame_function(profile, row->subject));
}

static void describe_thread(const struct profile *profile, const struct row *row, json_t *json)
{
	const struct thread *thread =
		row->subject == NO_INDEX ? NULL : &profile->threads.items[row->subject];

	json_set_text(json, "thread", thread ? profile_string(profile, thread->name) : NULL);
	json_set_text(json, "process",
		      thread ? profile_string(profile, thread->process_name) : NULL);
	json_object_set_new(json, "pid", thread ? json_integer(thread->pid) : json_null());
	json_object_set_new(json, "tid", thread ? json_integer(thread->tid) : json_null());
}

const struct grouping by_function = {"function", collect_functions, describe_function};
static const struct grouping by_line = {"line", collect_lines, describe_line};
static const struct grouping by_module = {"module", collect_modules, describe_module};
static const struct grouping by_thread = {"thread", collect_threads, describe_thread};
static const struct grouping *const groupings[] = {&by_function, &by_line, &by_module, &by_thread};

struct error *grouping_find(const char *name, const struct grouping **out)
{
	AUTO(buffer) struct buffer choices = {0};

	for (size_t i = 0; i < ARRAY_LENGTH(groupings); i++) {
		if (!name || !*name || text_equals(name, groupings[i]->name)) {
			*out = groupings[i];
			return NULL;
		}
		buffer_format(&choices, "%s%s", i ? ", " : "", groupings[i]->name);
	}

	struct error *error = error_create(ERROR_INVALID, NULL, "Cannot group by \"%s\"", name);

	return error_with_field(error_with_remedy(error, "Choose one of: %s.", choices.bytes),
				"by");
}

static json_t *row_to_json(const struct profile *profile, const struct grouping *grouping,
			   const struct row *row)
{
	json_t *json = json_pack("{sn sn sn sn so so sI sn sn sb}", "function", "module", "file",
				 "line", "self", json_quantity(row->cost.self.value), "total",
				 json_quantity(row->cost.total.value), "samples",
				 (json_int_t)row->cost.self.samples, "function_id", "signature",
				 "inlined", false);

	grouping->describe(profile, row, json);
	return json;
}

static int compare_rows(const void *left_row, const void *right_row)
{
	const struct row *left = left_row;
	const struct row *right = right_row;

	if (left->cost.self.value != right->cost.self.value)
		return COMPARE(right->cost.self.value, left->cost.self.value);
	if (left->cost.total.value != right->cost.total.value)
		return COMPARE(right->cost.total.value, left->cost.total.value);
	return COMPARE(left->subject, right->subject);
}

json_t *rows_to_json(const struct weighing *weighing, const struct grouping *grouping, size_t limit,
		     size_t *row_count)
{
	AUTO_VECTOR row_vector rows = {0};
	json_t *array = json_array();
	size_t kept = 0;

	grouping->collect(weighing, &rows);
	VECTOR_EACH(row, &rows) {
		if (row->cost.total.samples)
			rows.items[kept++] = *row;
	}
	rows.count = kept;
	VECTOR_SORT(&rows, compare_rows);
	for (size_t i = 0; i < kept && (limit == 0 || i < limit); i++)
		json_array_append_new(array,
				      row_to_json(weighing->profile, grouping, &rows.items[i]));
	*row_count = kept;
	return array;
}

json_t *function_row_to_json(const struct weighing *weighing, uint32_t function)
{
	AUTO_VECTOR row_vector rows = {0};

	collect_functions(weighing, &rows);
	return row_to_json(weighing->profile, &by_function, &rows.items[function]);
}
