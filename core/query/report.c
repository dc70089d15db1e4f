#include "core/query/report.h"

#include "core/base/memory.h"
#include "core/findings/finding.h"
#include "core/profile/facts.h"
#include "core/query/columns/column_choice.h"
#include "core/query/counters/counters.h"
#include "core/query/cpu_use.h"
#include "core/query/executions.h"
#include "core/query/figures.h"
#include "core/query/label_totals.h"
#include "core/query/memory/memory.h"
#include "core/query/quality.h"
#include "core/query/regions/regions.h"
#include "core/query/rows.h"
#include "core/query/system/system.h"

enum {
	TOP_FUNCTION_COUNT = 10
};

json_t *scale_to_json(const struct scale *scale)
{
	json_t *json = json_object();

	json_set_text(json, "name", scale->name);
	json_set_text(json, "unit", scale->unit);
	json_set_text(json, "source", value_source_names[scale->source]);
	return json;
}

void amount_set_json(json_t *json, struct amount amount)
{
	json_set_quantity(json, "total", amount.value);
	json_set_integer(json, "samples", (int64_t)amount.samples);
}

void weighing_set_metric(json_t *json, const struct weighing *weighing)
{
	json_object_set_new(json, "metric", scale_to_json(&weighing->scale));
	json_set_text(json, "region", filter_region_name(&weighing->filter));
	json_object_set_new(json, "idle",
			    weighing->scale.has_waits
				    ? json_pack("{so sb}", "total",
						json_quantity(weighing->idle_ns), "included",
						weighing->filter.includes_idle)
				    : json_null());
}

json_t *weighing_to_json(const struct weighing *weighing)
{
	json_t *json = json_object();

	weighing_set_metric(json, weighing);
	amount_set_json(json, weighing->total);
	return json;
}

json_t *metrics_to_json(const struct profile *profile)
{
	size_t count = profile->metrics.count;
	AUTO_FREE struct scale *scales = NEW_ARRAY(struct scale, count);
	AUTO_FREE struct amount *totals = NEW_ARRAY(struct amount, count);
	/* For each base, a list of the metrics that are based on it. Links are indexes plus one. */
	AUTO_FREE uint32_t *first = NEW_ARRAY(uint32_t, count);
	AUTO_FREE uint32_t *next = NEW_ARRAY(uint32_t, count);
	json_t *array = json_array();

	for (uint32_t i = 0; i < count; i++) {
		scales[i] = scale_of_metric(profile, i);
		next[i] = first[scales[i].base];
		first[scales[i].base] = i + 1;
	}
	VECTOR_EACH(sample, &profile->samples) {
		for (uint32_t link = first[sample->metric]; link; link = next[link - 1])
			amount_add(&totals[link - 1],
				   (struct amount){scale_value(&scales[link - 1], sample), 1});
	}
	for (size_t i = 0; i < count; i++) {
		json_t *json = scale_to_json(&scales[i]);
		struct amount total = totals[i];

		if (scales[i].plus_base != NO_INDEX)
			amount_add(&total, totals[profile->metrics.items[i].plus]);
		amount_set_json(json, total);
		json_array_append_new(array, json);
	}
	return array;
}

static json_t *quality_of_whole_run(const struct weighing *weighing)
{
	const struct filter *filter = &weighing->filter;
	AUTO(weighing) struct weighing whole = {0};

	if (filter->takes_all && !filter->reshaped && !filter->includes_idle)
		return quality_to_json(weighing);
	/* It cannot fail: the metric was found, or the run has none. */
	error_destroy(weighing_init(&whole, filter->run,
				    &(struct selection){.metric = filter->run->metrics.count
									  ? weighing->scale.name
									  : NULL}));
	return quality_to_json(&whole);
}

static json_t *work_of_fact(const struct profile *profile)
{
	const json_t *fact = json_object_get(profile->facts, "work");

	return work_to_json(json_get_number(fact, "count"), json_get_text(fact, "unit"));
}

/* Sets what a report and a summary have in common. */
static void set_overview(json_t *json, const struct weighing *weighing)
{
	json_object_update_new(json, weighing_to_json(weighing));
	json_object_set_new(json, "metrics", metrics_to_json(weighing->profile));
	json_object_set_new(json, "quality", quality_of_whole_run(weighing));
	json_object_set_new(json, "counters", counters_to_json(weighing->profile));
	json_object_set_new(json, "repeats", repeats_to_json(weighing->profile));
	json_object_set_new(json, "work", work_of_fact(weighing->profile));
}

static struct error *report_on_samples(const struct profile *profile,
				       const struct report_request *request, json_t **out)
{
	AUTO(weighing) struct weighing weighing = {0};
	AUTO(sheet) struct sheet sheet = {0};
	struct row_choice choice = {
		.search = request->search, .limit = request->limit, .sheet = &sheet};
	size_t row_count = 0;
	bool is_brief = false;

	TRY(selection_read_switch(request->brief, "brief", &is_brief));
	TRY(selection_read_switch(request->own, "own", &choice.only_own));
	TRY(grouping_find(request->by, &choice.grouping));
	TRY(counters_check_report(profile, request));
	TRY(weighing_init(&weighing, profile, &request->selection));
	sheet_init(&sheet, &weighing);
	rows_fill_sheet(&sheet, choice.grouping);
	TRY(sheet_choose_columns(&sheet, request->columns, REPORT_COLUMN_ROOM));
	TRY(row_choice_read_order(&choice, request->sort));

	json_t *rows = rows_to_json(&weighing, &choice, &row_count);
	json_t *json = weighing_to_json(&weighing);

	if (!is_brief) {
		set_overview(json, &weighing);
		findings_set_json(json, &weighing);
		counters_add_to_report(profile, request, json);
		memory_add_to_report(profile, &request->selection, json);
		regions_set_for_report(json, &weighing.filter);
	}
	json_object_set_new(json, "columns", sheet_columns_to_json(&sheet));
	json_set_integer(json, "row_count", (int64_t)row_count);
	json_object_set_new(json, "rows", rows);
	*out = json;
	return NULL;
}

struct error *query_report(const struct profile *profile, const struct report_request *request,
			   json_t **out)
{
	AUTO_JSON json_t *system = NULL;

	if (!profile_is_system(profile))
		return report_on_samples(profile, request, out);
	TRY(system_report_to_json(profile, request, &system));
	TRY(report_on_samples(profile, &(struct report_request){.brief = request->brief}, out));
	json_object_set(*out, "system", system);
	return NULL;
}

/* Copies them, since a caller may change the result while other threads read the profile. */
static void set_facts(json_t *json, const struct profile *profile)
{
	static const char *const names[] = {"run", "task", "machine", "recording"};

	for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
		const json_t *fact = json_object_get(profile->facts, names[i]);

		json_object_set_new(json, names[i],
				    json_is_object(fact) ? json_deep_copy(fact) : json_object());
	}
}

/* A thread that calls exec has two rows, but is one thread. */
static void set_thread_counts(json_t *json, const struct profile *profile)
{
	AUTO(map) struct map processes = {0};
	AUTO(map) struct map threads = {0};
	size_t unnumbered = 0;

	VECTOR_EACH(thread, &profile->threads) {
		map_put(&processes, map_pair_key(thread->execution, thread->pid), 0);
		if (thread->tid)
			map_put(&threads, map_pair_key(thread->execution, thread->tid), 0);
		else
			unnumbered++;
	}
	json_set_quantity(json, "processes", processes.count ? (double)processes.count : NAN);
	json_set_quantity(json, "threads",
			  processes.count ? (double)(threads.count + unnumbered) : NAN);
}

static json_t *top_functions(const struct weighing *weighing)
{
	size_t row_count = 0;
	json_t *rows = rows_to_json(weighing, &(struct row_choice){.limit = TOP_FUNCTION_COUNT},
				    &row_count);

	for (size_t i = json_array_size(rows); i-- > 0;) {
		if (json_get_number(json_array_get(rows, i), "self") == 0)
			json_array_remove(rows, i);
	}
	return rows;
}

json_t *summary_head_to_json(const struct weighing *weighing)
{
	const struct profile *profile = weighing->filter.run;
	json_t *json = json_object();

	set_facts(json, profile);
	set_overview(json, weighing);
	json_object_set_new(json, "execution", executions_to_json(profile));
	json_object_set_new(json, "ipc", counters_ipc(json_object_get(json, "counters")));
	set_thread_counts(json, profile);
	return json;
}

static json_t *summary_to_json(const struct weighing *weighing)
{
	json_t *json = summary_head_to_json(weighing);

	findings_set_json(json, weighing);
	regions_set_for_summary(json, &weighing->filter);
	/* A recording's labels are its waits and regions, which have views of their own. */
	if (facts_imported_format(weighing->profile->facts))
		json_object_set_new(json, "labels", label_totals_to_json(weighing));
	json_object_set_new(json, "top_functions", top_functions(weighing));
	json_object_set_new(json, "timeline", cpu_use_to_json(weighing->filter.run));
	return json;
}

struct error *query_summary(const struct profile *profile, const struct summary_request *request,
			    json_t **out)
{
	AUTO(weighing) struct weighing weighing = {0};

	TRY(weighing_init(&weighing, profile, &request->selection));
	*out = summary_to_json(&weighing);
	return NULL;
}
