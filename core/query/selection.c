#include "core/query/selection.h"

#include <math.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/base/quantity.h"

#define AT(member) offsetof(struct selection, member)

enum {
	/* Each name is looked for among all functions or threads. */
	LIST_LIMIT = 1000
};

const struct selection_option selection_options[SELECTION_OPTION_COUNT] = {
	{"metric", "metric", "NAME", "What to weigh samples by. The run's first by default.",
	 AT(metric)},
	{"execution", "execution", "N", "Only this execution of a repeated run, from 1.",
	 AT(execution)},
	{"from_ns", "from", "TIME", "Only samples from this time on, as in 1.5 or 200ms.",
	 AT(from)},
	{"to_ns", "to", "TIME", "Only samples before this time.", AT(to)},
	{"threads", "threads", "LIST", "Only these threads, by name or TID.", AT(threads)},
	{"focus", "focus", "FUNCTION", "Only this function and what it calls.", AT(focus)},
	{"drop", "drop", "FUNCTIONS", "Leave out the stacks that hold these functions.", AT(drop)},
	{"within", "within", "ROWS",
	 "Only the self cost of these rows, by their JSON's \"within\".", AT(within)},
	{"labels", "where", "LABELS", "Only samples with these labels, as in reason=lock,disk.",
	 AT(labels)},
	{"region", "region", "NAME", "Only what happened inside this marked region.", AT(region)},
	{"idle", "idle", NULL, "Also count idle waits, such as a pool's for work.", AT(idle)},
	{"hide", "hide", "FUNCTIONS", "Give these functions' own cost to their callers.", AT(hide)},
	{"fold_inlined", "fold-inlined", NULL, "Give inlined functions' cost to their callers.",
	 AT(fold_inlined)},
	{"fold_libraries", "fold-libraries", NULL,
	 "Give libraries' cost to the code that called them.", AT(fold_libraries)},
	{"recursion", "recursion", "KIND", "Collapse recursion: direct, or all.", AT(recursion)},
};

struct selection selection_for_any_run(const struct selection *selection)
{
	return (struct selection){
		.metric = selection->metric,
		.labels = selection->labels,
		.region = selection->region,
		.idle = selection->idle,
		.fold_inlined = selection->fold_inlined,
		.fold_libraries = selection->fold_libraries,
		.recursion = selection->recursion,
	};
}

static bool is_blank(const char *text)
{
	return !text || !text[strspn(text, " ")];
}

struct error *selection_read_switch(const char *text, const char *field, bool *out)
{
	static const char *const names[] = {"false", "true", "0", "1"};

	if (!text)
		return NULL;

	int index = *text ? text_index(text, names, ARRAY_LENGTH(names)) : true;

	if (index < 0)
		return error_with_field(error_create(ERROR_INVALID, "Give true or false.",
						     "%s cannot be \"%.80s\"", field, text),
					field);
	*out = index % 2;
	return NULL;
}

struct error *selection_read_time(const struct selection *selection, const char *text,
				  const char *field, int64_t *out_ns)
{
	const struct quantity_unit units[] = {
		{"", selection->is_typed ? NS_PER_S : 1},
		{"ns", 1},
		{"us", NS_PER_US},
		{"ms", NS_PER_MS},
		{"s", NS_PER_S},
		{"m", 60 * NS_PER_S},
		{0},
	};
	double time_ns = 0;

	if (is_blank(text))
		return NULL;
	if (!quantity_parse(text, units, &time_ns) || time_ns >= (double)INT64_MAX)
		return error_with_field(
			error_create(ERROR_INVALID,
				     "Give a time since the start, such as 1.5s or 200ms.",
				     "\"%.80s\" is not a time", text),
			field);
	*out_ns = llround(time_ns);
	return NULL;
}

static void add_item(struct text_list *list, const char *start, const char *end)
{
	AUTO_FREE char *item = memory_copy(start, (size_t)(end - start));
	AUTO_FREE char *trimmed = text_trim(item);

	if (*trimmed)
		text_list_adopt(list, TAKE(trimmed));
}

void selection_split(const char *text, struct text_list *out)
{
	const char *start = text;
	int depth = 0;

	for (const char *at = text; at && *at; at++) {
		if (strchr("<({[", *at))
			depth++;
		else if (strchr(">)}]", *at) && depth > 0)
			depth--;
		if (*at == ',' && depth == 0) {
			add_item(out, start, at);
			start = at + 1;
		}
	}
	if (text)
		add_item(out, start, start + strlen(start));
}

uint32_t selection_index(const char *text, size_t bound)
{
	if (!*text || text[strspn(text, "0123456789")])
		return NO_INDEX;

	unsigned long long number = strtoull(text, NULL, 10);

	return number < bound ? (uint32_t)number : NO_INDEX;
}

static struct error *read_list(const char *text, const char *field, struct text_list *out)
{
	selection_split(text, out);
	if (out->count <= LIST_LIMIT)
		return NULL;
	return error_with_field(error_create(ERROR_TOO_LARGE, "Choose fewer.",
					     "%s lists more than %d items", field, LIST_LIMIT),
				field);
}

static bool mark_function_by_name(const struct profile *profile, const char *name, bool *chosen)
{
	bool has_found = false;

	for (size_t i = 0; i < profile->functions.count; i++) {
		const struct function *function = &profile->functions.items[i];

		if (text_equals(profile_string(profile, function->name), name) ||
		    text_equals(profile_string(profile, function->signature), name))
			has_found = chosen[i] = true;
	}
	return has_found;
}

/* The id after the last is that of [hidden], which no recorded stack holds. */
static bool mark_by_id(const char *text, size_t count, bool *chosen)
{
	uint32_t id = selection_index(text, count + 1);

	if (id != NO_INDEX)
		chosen[id] = true;
	return id != NO_INDEX;
}

struct error *selection_read_functions(const struct selection *selection,
				       const struct profile *profile, const char *text,
				       const char *field, bool **out)
{
	AUTO(text_list) struct text_list items = {0};

	TRY(read_list(text, field, &items));
	if (items.count == 0)
		return NULL;

	AUTO_FREE bool *chosen = NEW_ARRAY(bool, profile->functions.count + 1);

	VECTOR_EACH(item, &items) {
		if (selection->is_typed && mark_function_by_name(profile, *item, chosen))
			continue;
		if (!mark_by_id(*item, profile->functions.count, chosen))
			return error_with_field(
				error_create(ERROR_NOT_FOUND,
					     selection->is_typed
						     ? "Give its whole name, as the report has it."
						     : "Take a function_id from this run's report.",
					     "The run has no function \"%.200s\"", *item),
				field);
	}
	*out = TAKE(chosen);
	return NULL;
}

static bool mark_thread_as_typed(const struct profile *profile, const char *text, bool *chosen)
{
	uint32_t tid = selection_index(text, NO_INDEX);
	bool has_found = false;

	for (size_t i = 0; i < profile->threads.count; i++) {
		const struct thread *thread = &profile->threads.items[i];

		if (thread->tid == tid || text_equals(profile_string(profile, thread->name), text))
			has_found = chosen[i] = true;
	}
	return has_found;
}

struct error *selection_read_threads(const struct selection *selection,
				     const struct profile *profile, bool **out)
{
	AUTO(text_list) struct text_list items = {0};

	TRY(read_list(selection->threads, "threads", &items));
	if (items.count == 0)
		return NULL;

	AUTO_FREE bool *chosen = NEW_ARRAY(bool, profile->threads.count + 1);

	VECTOR_EACH(item, &items) {
		if (selection->is_typed ? !mark_thread_as_typed(profile, *item, chosen)
					: !mark_by_id(*item, profile->threads.count, chosen))
			return error_with_field(
				error_create(ERROR_NOT_FOUND, "Take one from the report by thread.",
					     "The run has no thread \"%.80s\"", *item),
				"threads");
	}
	*out = TAKE(chosen);
	return NULL;
}
