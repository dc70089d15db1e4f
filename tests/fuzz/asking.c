/* Every reader of a profile. Any may refuse it, but what one answers must be JSON. */
#include "core/base/json_writer.h"
#include "core/query/assembly/assembly.h"
#include "core/query/compare/compare.h"
#include "core/query/compare/compare_source.h"
#include "core/query/counters/counters.h"
#include "core/query/memory/memory.h"
#include "core/query/query.h"
#include "core/query/regions/regions.h"
#include "core/query/series.h"
#include "core/query/system/system.h"
#include "tests/fuzz/fuzz.h"
#include "web/export.h"

enum {
	ASKED_FUNCTIONS = 3
};

static void check_answer(struct error *error, json_t **answer)
{
	AUTO_JSON json_t *given = TAKE(*answer);
	AUTO(buffer) struct buffer text = {0};

	if (error) {
		error_destroy(error);
		return;
	}
	json_write(given, &text);

	AUTO_JSON json_t *read_back =
		json_loadb(text.bytes, text.size, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL);

	if (!read_back)
		abort();
}

#define ASK(query, ...)                                                                            \
	({                                                                                         \
		json_t *answer_ = NULL;                                                            \
		check_answer(query(__VA_ARGS__, &answer_), &answer_);                              \
	})

static void ask_about_samples(const struct profile *profile, struct selection selection)
{
	static const char *const groupings[] = {"function", "line", "module", "thread"};

	ASK(query_summary, profile, &(struct summary_request){selection});
	for (size_t i = 0; i < ARRAY_LENGTH(groupings); i++) {
		const struct report_request request = {selection, groupings[i],
						       .brief = i ? "1" : NULL};

		ASK(query_report, profile, &request);
	}
	ASK(query_tree, profile,
	    &(struct tree_request){selection, {.inverted = selection.metric ? "1" : NULL}});
	ASK(query_timeline, profile, &(struct timeline_request){selection, .buckets = 8});
	ASK(query_waits, profile, &(struct waits_request){selection});
}

static void ask_about_function(const struct profile *profile, uint32_t function)
{
	ASK(query_calls, profile, &(struct calls_request){.function = function});
	ASK(query_source, profile, &(struct source_request){.function = function});
	ASK(query_assembly, profile, &(struct assembly_request){.function = function});
	ASK(query_compare_source, profile, profile,
	    &(struct compare_source_request){.function = function});
}

static void ask_about_analyses(const struct profile *profile)
{
	/* Without either, it would only parse the built-in metrics, which is slow. */
	if (profile->event_counts.count || json_object_get(profile->facts, "metrics"))
		ASK(query_counters, profile, &(struct counters_request){.buckets = 8});
	ASK(query_memory, profile, &(struct selection){0}, 0);
	ASK(query_regions, profile, &(struct regions_request){0});
	ASK(query_series, profile, &(struct series_request){.buckets = 8});
	ASK(query_system, profile, &(struct system_request){0});
	ASK(query_processes, profile, &(struct processes_request){0});
	ASK(query_compare, profile, profile, &(struct compare_request){0});
}

static void export_as(const struct profile *profile, const char *name)
{
	const struct export_request request = {
		.profile = profile, .names = {"run"}, .has_source = true};
	const struct export_format *format = NULL;
	FILE *nowhere = fopen("/dev/null", "we");

	must_succeed(export_format_find(name, &format));
	error_destroy(export_check(format, &request) ?: format->write(&request, nowhere));
	fclose(nowhere);
}

void ask_everything(const struct profile *profile)
{
	static const char *const formats[] = {"pprof", "folded", "speedscope", "csv",
					      "svg",   "sqlite", "html"};
	struct selection reshaped = {.fold_inlined = "1", .fold_libraries = "1"};
	size_t function_count = profile->functions.count;

	if (profile->metrics.count)
		reshaped.metric = profile_string(profile, VECTOR_LAST(&profile->metrics).name);
	ask_about_samples(profile, (struct selection){0});
	ask_about_samples(profile, reshaped);
	ask_about_analyses(profile);
	for (size_t i = 0; i < ASKED_FUNCTIONS && i < function_count; i++)
		ask_about_function(profile,
				   (uint32_t)(i * (function_count - 1) / (ASKED_FUNCTIONS - 1)));
	/* One format for each input, since exports are slow. */
	export_as(profile, formats[(profile->samples.count + profile_size_bytes(profile)) %
				   ARRAY_LENGTH(formats)]);
}
