#include "core/metrics/definitions.h"

#include <fnmatch.h>
#include <string.h>

#include "core/base/embedded.h"
#include "core/base/name_list.h"
#include "core/base/path.h"
#include "core/metrics/choice.h"
#include "core/metrics/formula.h"
#include "core/metrics/set_file.h"

#define DEFAULT_CATEGORIES "overview cache branches os"
#define GENERIC_SET "generic"
#define OWN_CATEGORY "own"

/* core/metrics/sets, in the order of their names. */
extern const struct embedded_file metric_set_files[];

static struct error *apply_embedded(json_t *library, const struct embedded_file *file)
{
	return set_file_apply(library, file->name, file->start, embedded_file_size(file));
}

/* Reads a built-in file's first paragraph, which is its [set], into `headers`. */
static struct error *read_header(json_t *headers, const struct embedded_file *file)
{
	const char *section = strstr(file->start, "[set ");
	const char *end = section ? strstr(section, "\n\n") : NULL;

	return set_file_apply(headers, file->name, file->start,
			      (size_t)((end ? end : file->end) - file->start));
}

static bool set_fits(const json_t *set, const struct text_list *cpu)
{
	AUTO(text_list) struct text_list patterns = {0};

	name_list_parse(json_get_text(set, "cpus") ?: "", &patterns);
	for (size_t i = 0; cpu && i < cpu->count; i++) {
		VECTOR_EACH(pattern, &patterns) {
			if (fnmatch(*pattern, cpu->items[i], 0) == 0)
				return true;
		}
	}
	return false;
}

/* NOLINTNEXTLINE(misc-no-recursion): only built-in sets extend others, and in no circle. */
static struct error *apply_set(json_t *library, const json_t *sets, const char *name)
{
	AUTO_FREE char *file_name = text_format("%s.ini", name);
	AUTO(text_list) struct text_list bases = {0};

	if (json_object_get(json_object_get(library, "set"), name))
		return NULL;
	name_list_parse(json_get_text(json_object_get(sets, name), "extends") ?: "", &bases);
	VECTOR_EACH(base, &bases)
		TRY(apply_set(library, sets, *base));
	for (const struct embedded_file *file = metric_set_files; file->name; file++) {
		if (text_equals(file->name, file_name))
			return apply_embedded(library, file);
	}
	return error_create(ERROR_FAILED, "Report this.", "The metric set %s is missing", name);
}

static struct error *apply_built_in(json_t *library, const struct text_list *cpu)
{
	AUTO_JSON json_t *headers = json_object();
	const char *name;
	json_t *set;

	for (const struct embedded_file *file = metric_set_files; cpu && file->name; file++)
		TRY(read_header(headers, file));

	json_t *sets = json_object_get(headers, "set");

	TRY(apply_set(library, sets, GENERIC_SET));
	json_object_foreach(sets, name, set) {
		if (set_fits(set, cpu))
			TRY(apply_set(library, sets, name));
	}
	return NULL;
}

/* Gives each metric its "events", and a category that exists. */
static struct error *complete_metrics(json_t *library)
{
	json_t *categories = json_object_get(library, "category");
	const json_t *known = json_object_get(library, "event");
	const char *name;
	json_t *metric;

	json_object_foreach(json_object_get(library, "metric"), name, metric) {
		AUTO(formula) struct formula formula = {0};
		const char *category = json_get_text(metric, "category") ?: OWN_CATEGORY;
		json_t *events = json_array();

		if (!json_object_get(categories, category))
			json_object_set_new(categories, category, json_object());
		json_set_text(metric, "category", category);
		json_object_set_new(metric, "events", events);
		TRY(formula_parse(json_get_text(metric, "formula"), &formula));
		VECTOR_EACH(event, &formula.events) {
			const char *leads = json_get_text(json_object_get(known, *event), "leads");

			json_array_insert_new(
				events, text_equals(leads, "yes") ? 0 : json_array_size(events),
				json_text(*event));
		}
	}
	return NULL;
}

static bool has_only(const json_t *events, const struct text_list *names)
{
	for (size_t i = 0; i < json_array_size(events); i++) {
		if (!name_list_has(names, json_string_value(json_array_get(events, i))))
			return false;
	}
	return true;
}

static struct error *choose(const json_t *library, const struct metric_request *request,
			    const json_t *own, json_t *chosen)
{
	AUTO(text_list) struct text_list usual = {0};
	bool has_events = request->events && request->events->count;
	const char *name;
	json_t *metric;

	if (!request->wants_all && request->metrics && request->metrics->count)
		return error_with_field(metrics_choose(library, request->metrics, chosen),
					"metrics");
	json_object_foreach(json_object_get(library, "metric"), name, metric) {
		bool is_derived =
			has_events && has_only(json_object_get(metric, "events"), request->events);

		if (request->wants_all || is_derived ||
		    (!has_events && request->has_default && json_object_get(own, name)))
			json_object_set_new(chosen, name, json_true());
	}
	if (!has_events && request->has_default)
		name_list_parse(DEFAULT_CATEGORIES, &usual);
	return metrics_choose(library, &usual, chosen);
}

static json_t *section_to_json(const char *name, const json_t *section)
{
	json_t *json = json_object();

	json_set_text(json, "name", name);
	json_set_text(json, "label", json_get_text(section, "label") ?: name);
	json_set_text(json, "meaning", json_get_text(section, "meaning"));
	return json;
}

static json_t *metric_to_json(const char *name, const json_t *metric)
{
	json_t *json = section_to_json(name, metric);
	const char *better = json_get_text(metric, "better");
	const char *high = json_get_text(metric, "high");

	json_set_text(json, "category", json_get_text(metric, "category"));
	json_set_text(json, "unit", json_get_text(metric, "unit") ?: "ratio");
	json_set_text(json, "formula", json_get_text(metric, "formula"));
	json_set_text(json, "better", text_equals(better, "neither") ? NULL : better);
	json_set_quantity(json, "high", high ? strtod(high, NULL) : NAN);
	json_object_set(json, "events", json_object_get(metric, "events"));
	return json;
}

/* The fact as it grows. */
struct fact {
	const json_t *library;
	json_t *categories;
	json_t *metrics;
	json_t *events;
	json_t *listed_events;
};

static void list_event(struct fact *fact, const char *name, bool is_chosen)
{
	const json_t *known = json_object_get(json_object_get(fact->library, "event"), name);

	if (json_object_get(fact->listed_events, name))
		return;

	json_t *json = json_object();

	json_object_set_new(fact->listed_events, name, json_true());
	json_set_text(json, "name", name);
	json_set_text(json, "meaning", json_get_text(known, "meaning"));
	json_set_text(json, "encoding", json_get_text(known, "encoding"));
	json_set_bool(json, "chosen", is_chosen);
	json_array_append_new(fact->events, json);
}

static void list_category(struct fact *fact, const char *category, const json_t *section,
			  const json_t *chosen)
{
	size_t count_before = json_array_size(fact->metrics);
	const char *name;
	json_t *metric;

	json_object_foreach(json_object_get(fact->library, "metric"), name, metric) {
		const json_t *events = json_object_get(metric, "events");

		if (!json_object_get(chosen, name) ||
		    !text_equals(json_get_text(metric, "category"), category))
			continue;
		json_array_append_new(fact->metrics, metric_to_json(name, metric));
		for (size_t i = 0; i < json_array_size(events); i++)
			list_event(fact, json_string_value(json_array_get(events, i)), false);
	}
	if (json_array_size(fact->metrics) > count_before)
		json_array_append_new(fact->categories, section_to_json(category, section));
}

static json_t *set_labels(const json_t *library, const char *file_name)
{
	json_t *labels = json_array();
	const char *name;
	json_t *set;

	json_object_foreach(json_object_get(library, "set"), name, set) {
		if (json_object_get(set, "label"))
			json_array_append(labels, json_object_get(set, "label"));
	}
	if (file_name)
		json_array_append_new(labels, json_text(path_base(file_name)));
	return labels;
}

static json_t *fact_to_json(const json_t *library, const struct metric_request *request,
			    const json_t *chosen)
{
	AUTO_JSON json_t *listed_events = json_object();
	struct fact fact = {library, json_array(), json_array(), json_array(), listed_events};
	const char *name;
	json_t *section;

	for (size_t i = 0; request->events && i < request->events->count; i++)
		list_event(&fact, request->events->items[i], true);
	json_object_foreach(json_object_get(library, "category"), name, section)
		list_category(&fact, name, section, chosen);
	json_object_foreach(json_object_get(library, "event"), name, section) {
		if (request->wants_all)
			list_event(&fact, name, false);
	}
	return json_pack(
		"{so so so so so}", "cpu",
		json_text(request->cpu && request->cpu->count ? request->cpu->items[0] : NULL),
		"sets", set_labels(library, request->file_name), "categories", fact.categories,
		"metrics", fact.metrics, "events", fact.events);
}

/* Fills `own` with the metrics that the user's file adds. */
static struct error *apply_own(json_t *library, const struct metric_request *request, json_t *own)
{
	AUTO_JSON json_t *before = json_copy(json_object_get(library, "metric"));
	const char *name;
	json_t *metric;

	TRY(set_file_apply(library, request->file_name, buffer_text(request->file),
			   request->file->size));
	json_object_foreach(json_object_get(library, "metric"), name, metric) {
		if (!json_object_get(before, name))
			json_object_set(own, name, metric);
	}
	return NULL;
}

struct error *metrics_define(const struct metric_request *request, json_t **out)
{
	AUTO_JSON json_t *library = json_object();
	AUTO_JSON json_t *chosen = json_object();
	AUTO_JSON json_t *own = json_object();

	TRY(apply_built_in(library, request->cpu));
	if (request->file_name)
		TRY(error_with_field(apply_own(library, request, own), "metric_file"));
	TRY(complete_metrics(library));
	TRY(choose(library, request, own, chosen));
	*out = fact_to_json(library, request, chosen);
	return NULL;
}
