#include "core/query/memory/memory.h"

#include "core/query/memory/line_parts.h"
#include "core/query/memory/measured_loads.h"
#include "core/query/memory/patterns.h"

enum {
	USUAL_LIMIT = 20,
	LIMIT = 200,
	/* The source view's margin wants all that were measured. */
	PATTERN_LIMIT = 500,
};

bool profile_has_memory(const struct profile *profile)
{
	return profile->accesses.count ||
	       text_equals(json_get_text(json_object_get(profile->facts, "task"), "analysis"),
			   "memory");
}

static json_t *patterns_to_json(const struct weighing *weighing)
{
	AUTO_VECTOR struct hot_patterns patterns = {0};
	json_t *rows = json_array();

	hot_patterns_find(weighing, &patterns);
	for (size_t i = 0; i < patterns.count && i < PATTERN_LIMIT; i++)
		json_array_append_new(rows, hot_pattern_to_json(weighing, &patterns.items[i]));
	return rows;
}

static json_t *memory_to_json(const struct weighing *weighing, struct amount cpu, size_t limit)
{
	AUTO(shared_lines) struct shared_lines shared = {0};
	json_t *json = json_object();
	json_t *lines = json_array();

	shared_lines_find(&weighing->filter, &shared);
	for (size_t i = 0; i < shared.lines.count && i < limit; i++)
		json_array_append_new(lines,
				      shared_line_to_json(weighing->filter.run,
							  &shared.lines.items[i], cpu.value));
	json_set_integer(json, "line_bytes", shared.line_bytes);
	json_set_integer(json, "samples", (int64_t)cpu.samples);
	json_set_quantity(json, "address_share",
			  cpu.samples ? (double)shared.addressed_samples / (double)cpu.samples
				      : NAN);
	json_set_integer(json, "hardware_samples", (int64_t)shared.hardware_samples);
	json_set_integer(json, "line_count", (int64_t)shared.lines.count);
	json_object_set_new(json, "lines", lines);
	json_object_set_new(json, "patterns", patterns_to_json(weighing));
	json_object_set_new(json, "instructions", measured_loads_to_json(&weighing->filter, limit));
	return json;
}

struct error *query_memory(const struct profile *profile, const struct selection *selection,
			   size_t limit, json_t **out)
{
	bool has_time = metric_find(profile, CPU_TIME_METRIC) != NO_INDEX;
	struct selection of_time = *selection;
	AUTO(weighing) struct weighing weighing = {0};

	if (!profile_has_memory(profile))
		return error_create(ERROR_INVALID, "Record with --analysis memory.",
				    "The run has no memory accesses");
	of_time.metric = has_time ? CPU_TIME_METRIC : NULL;
	TRY(weighing_init(&weighing, profile, &of_time));
	*out = memory_to_json(&weighing, has_time ? weighing.total : (struct amount){0},
			      limit ? MIN(limit, LIMIT) : USUAL_LIMIT);
	return NULL;
}

void memory_add_to_report(const struct profile *profile, const struct selection *selection,
			  json_t *report)
{
	json_t *memory = NULL;

	error_destroy(query_memory(profile, selection, 0, &memory));
	if (memory)
		json_object_set_new(report, "memory", memory);
}
