/* A function's source: the cost of each line of its code, and of the code inlined into it. */
#include "core/query/source.h"

#include "core/base/memory.h"
#include "core/query/columns/column_choice.h"
#include "core/query/describe.h"
#include "core/query/problems.h"
#include "core/query/report.h"
#include "core/query/rows.h"
#include "core/query/source_text.h"

#define MOSTLY_CALLS_SHARE 0.1

const char *const source_status_names[SOURCE_TEXT_STATUS_COUNT] = {
	[SOURCE_TEXT_FOUND] = "found",	       [SOURCE_TEXT_NEWER] = "newer",
	[SOURCE_TEXT_MISSING] = "missing",     [SOURCE_TEXT_AMBIGUOUS] = "ambiguous",
	[SOURCE_TEXT_TOO_LARGE] = "too-large",
};

void listing_deinit(struct listing *listing)
{
	vector_deinit(&listing->lines);
	vector_deinit(&listing->files);
}

bool *frames_within(const struct weighing *weighing, uint32_t function, const uint32_t *numbers)
{
	const struct profile *profile = weighing->profile;
	bool *is_within = NEW_ARRAY(bool, profile->frames.count);

	for (uint32_t i = 0; i < profile->frames.count; i++) {
		const struct frame *frame = &profile->frames.items[i];

		is_within[i] = frame->function == function ||
			       (numbers && numbers[frame->function] == numbers[function]) ||
			       (frame->caller != NO_INDEX && is_within[frame->caller]);
	}
	return is_within;
}

static bool has_line(uint32_t file, uint32_t line)
{
	return file != NO_INDEX && line != 0;
}

static int compare_lines(const void *left_line, const void *right_line)
{
	const struct line_cost *left = left_line;
	const struct line_cost *right = right_line;

	return COMPARE(map_pair_key(left->file, left->line),
		       map_pair_key(right->file, right->line));
}

static void list_lines(struct listing *listing, const struct weighing *weighing,
		       const bool *is_within)
{
	const struct profile *profile = weighing->profile;
	AUTO_FREE uint32_t *groups = NEW_ARRAY(uint32_t, profile->frames.count);
	AUTO_VECTOR VECTOR(const struct frame *) examples = {0};
	AUTO(map) struct map places = {0};

	for (size_t i = 0; i < profile->frames.count; i++) {
		const struct frame *frame = &profile->frames.items[i];
		uint64_t place = map_pair_key(frame->file, frame->line);

		groups[i] = is_within[i] ? group_number(&places, place) : NO_INDEX;
		if (places.count > examples.count)
			VECTOR_PUSH(&examples, frame);
	}

	AUTO_FREE struct cost *costs = tally_frames(weighing, groups, examples.count);

	for (size_t i = 0; i < examples.count; i++) {
		const struct frame *frame = examples.items[i];

		if (!has_line(frame->file, frame->line))
			listing->self_without_line += costs[i].self.value;
		else if (costs[i].total.samples || costs[i].total.value != 0 ||
			 (listing->sheet &&
			  sheet_has_group(listing->sheet, map_pair_key(frame->file, frame->line))))
			VECTOR_PUSH(&listing->lines, (struct line_cost){.file = frame->file,
									.line = frame->line,
									.cost = costs[i]});
	}
	VECTOR_SORT(&listing->lines, compare_lines);
}

static int compare_files(const void *left_file, const void *right_file)
{
	const struct file_cost *left = left_file;
	const struct file_cost *right = right_file;

	if (left->is_own != right->is_own)
		return COMPARE(right->is_own, left->is_own);
	if (left->cost.total.value != right->cost.total.value)
		return COMPARE(right->cost.total.value, left->cost.total.value);
	return COMPARE(left->file, right->file);
}

static void list_files(struct listing *listing, const struct weighing *weighing,
		       const bool *is_within, uint32_t own_file)
{
	const struct profile *profile = weighing->profile;
	AUTO_FREE uint32_t *groups = NEW_ARRAY(uint32_t, profile->frames.count);
	AUTO_FREE struct file_cost *files = NEW_ARRAY(struct file_cost, profile->files.count);

	for (size_t i = 0; i < profile->frames.count; i++) {
		const struct frame *frame = &profile->frames.items[i];
		bool is_listed = is_within[i] && has_line(frame->file, frame->line);

		groups[i] = is_listed ? frame->file : NO_INDEX;
	}

	AUTO_FREE struct cost *costs = tally_frames(weighing, groups, profile->files.count);

	VECTOR_EACH(source, &profile->sources)
		files[source->file].source = source;
	VECTOR_EACH(line, &listing->lines) {
		if (files[line->file].line_count++ == 0)
			files[line->file].lines = line;
	}
	for (uint32_t i = 0; i < profile->files.count; i++) {
		files[i].file = i;
		files[i].is_own = i == own_file;
		files[i].cost = costs[i];
		if (files[i].is_own || files[i].line_count)
			VECTOR_PUSH(&listing->files, files[i]);
	}
	VECTOR_SORT(&listing->files, compare_files);
}

void listing_init(struct listing *listing, const struct weighing *weighing, uint32_t function,
		  const uint32_t *numbers)
{
	const struct profile *profile = weighing->profile;
	AUTO_FREE bool *is_within = frames_within(weighing, function, numbers);

	list_lines(listing, weighing, is_within);
	list_files(listing, weighing, is_within, profile->functions.items[function].file);
}

void listing_add_spreads(struct listing *listing, const struct weighing *spreads, uint32_t function,
			 const uint32_t *numbers)
{
	AUTO_FREE bool *is_within = frames_within(spreads, function, numbers);
	AUTO(listing) struct listing varying = {0};
	size_t next = 0;

	/* Only lines with a cost have a spread, and both lists are in one order. */
	list_lines(&varying, spreads, is_within);
	VECTOR_EACH(line, &listing->lines) {
		if (next < varying.lines.count &&
		    compare_lines(line, &varying.lines.items[next]) == 0)
			line->spread = varying.lines.items[next++].cost;
	}
}

bool cost_is_mostly_calls(const struct cost *cost)
{
	return cost->self.value < MOSTLY_CALLS_SHARE * cost->total.value;
}

static json_t *hottest_line(const struct file_cost *file)
{
	bool by_total = cost_is_mostly_calls(&file->cost);
	double highest = -INFINITY;
	uint32_t hottest = 0;

	for (size_t i = 0; i < file->line_count; i++) {
		const struct cost *cost = &file->lines[i].cost;
		double heat = by_total ? cost->total.value : cost->self.value;

		if (heat > highest) {
			highest = heat;
			hottest = file->lines[i].line;
		}
	}
	return hottest ? json_integer(hottest) : json_null();
}

void cost_to_json(json_t *json, const struct cost *cost)
{
	json_set_quantity(json, "self", cost->self.value);
	json_set_quantity(json, "total", cost->total.value);
}

static enum source_status file_status(const struct file_cost *file)
{
	return file->source ? file->source->status : SOURCE_TEXT_MISSING;
}

static json_t *file_to_json(const struct sheet *sheet, const struct file_cost *file)
{
	const struct profile *profile = sheet->weighing->profile;
	const struct source_text *source = file->source;
	const char *found_path = source ? profile_string(profile, source->found_path) : "";
	bool has_text = source && source->status < SOURCE_TEXT_MISSING;
	AUTO_FREE char *text = has_text ? source_text_decode(&source->text) : NULL;
	json_t *lines = json_array();
	json_t *json = json_object();

	for (size_t i = 0; i < file->line_count; i++) {
		json_t *line = json_object();

		json_set_integer(line, "line", file->lines[i].line);
		cost_to_json(line, &file->lines[i].cost);
		sheet_set_values(line, sheet, map_pair_key(file->file, file->lines[i].line));
		json_array_append_new(lines, line);
	}
	json_set_text(json, "path", file_path(profile, file->file));
	json_set_text(json, "found_path", *found_path ? found_path : NULL);
	json_set_text(json, "status", source_status_names[file_status(file)]);
	json_set_text(json, "text", text);
	cost_to_json(json, &file->cost);
	json_object_set_new(json, "hottest_line", hottest_line(file));
	json_object_set_new(json, "lines", lines);
	return json;
}

static void explain_no_files(json_t *problems, const struct profile *profile,
			     const struct function *function)
{
	const struct module *module = function_module(profile, function);
	const char *name = profile_string(profile, function->name);

	if (module->kind == MODULE_KERNEL || module->kind == MODULE_VDSO)
		problem_add(problems, "kernel-code",
			    "Look at its callers, to see what the program asks of the kernel.",
			    "%s is kernel code, whose source is not recorded", name);
	else if (module->kind == MODULE_SYNTHETIC)
		problem_add(problems, "not-code", "Choose another function.",
			    "%s stands for frames that are not known, so it has no source", name);
	problem_add_for_module(problems, profile, module, "");
	if (json_array_size(problems) == 0)
		problem_add(problems, "no-debug-info",
			    "If it is your code, build its file with -g and record again. Stubs "
			    "and generated code have no source.",
			    "No debug info covers %s, so its lines are unknown", name);
}

json_t *listing_problems_to_json(const struct profile *profile, const struct function *function,
				 const struct listing *listing)
{
	bool is_system = module_is_system(profile, function_module(profile, function));
	json_t *problems = json_array();

	if (listing->files.count == 0)
		explain_no_files(problems, profile, function);
	else if (function_module(profile, function)->kind == MODULE_JIT)
		problem_add(problems, "no-jit-lines", "Look at its callers and callees.",
			    "A perf map names functions only, so no line of this one has a cost");
	VECTOR_EACH(file, &listing->files)
		problem_add_for_source(problems, file_path(profile, file->file), file_status(file),
				       is_system, "");
	return problems;
}

struct line_grouper {
	const struct weighing *weighing;
	const bool *is_within;
};

static uint64_t line_of_sample(const void *context, const struct sample *sample)
{
	const struct line_grouper *grouper = context;
	const struct profile *profile = grouper->weighing->profile;
	uint32_t index = stack_frame(profile, weighing_stack(grouper->weighing, sample));
	const struct frame *frame = &profile->frames.items[index];

	return grouper->is_within[index] ? map_pair_key(frame->file, frame->line) : NO_GROUP;
}

static struct error *fill_sheet(struct sheet *sheet, const struct weighing *weighing,
				const struct source_request *request)
{
	sheet_init(sheet, weighing);
	if (sheet->columns.events.count) {
		AUTO_FREE bool *is_within = frames_within(weighing, request->function, NULL);

		sheet->minds_skid = true;
		sheet_fill(sheet, line_of_sample, &(struct line_grouper){weighing, is_within});
	}
	return sheet_choose_columns(sheet, request->columns, SOURCE_COLUMN_ROOM);
}

struct error *query_source(const struct profile *profile, const struct source_request *request,
			   json_t **out)
{
	AUTO(weighing) struct weighing weighing = {0};
	AUTO(sheet) struct sheet sheet = {0};
	AUTO(listing) struct listing listing = {.sheet = &sheet};

	TRY(weighing_init(&weighing, profile, &request->selection));
	profile = weighing.profile;
	TRY(function_check(profile, request->function));
	TRY(fill_sheet(&sheet, &weighing, request));

	const struct function *function = &profile->functions.items[request->function];
	json_t *files = json_array();
	json_t *json = json_object();

	listing_init(&listing, &weighing, request->function, NULL);
	VECTOR_EACH(file, &listing.files)
		json_array_append_new(files, file_to_json(&sheet, file));

	json_object_set_new(json, "function", function_row_to_json(&weighing, request->function));
	weighing_set_metric(json, &weighing);
	json_set_quantity(json, "total", weighing.total.value);
	placement_set_json(json, &weighing);
	json_object_set_new(json, "columns", sheet_columns_to_json(&sheet));
	json_set_quantity(json, "self_without_line", listing.self_without_line);
	json_object_set_new(json, "files", files);
	json_object_set_new(json, "problems",
			    listing_problems_to_json(profile, function, &listing));
	*out = json;
	return NULL;
}
