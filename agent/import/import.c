#include "agent/import/import.h"

#include "agent/import/readers.h"
#include "agent/import/resolver.h"
#include "agent/import/text_lines.h"

enum {
	LISTED_MODULE_LIMIT = 3
};

static struct error *read_any(struct input *input, bool has_one_column, struct imported_run *run)
{
	if (input->format == FORMAT_PERF_DATA)
		return perf_data_read(input, run);
	if (input->format == FORMAT_PPROF) {
		AUTO_JSON json_t *gains = json_array();

		TRY(pprof_read(input, run));
		resolve_names(run->profile, run->finder, gains, run->warnings);
		return NULL;
	}
	TRY(text_lines_decode(input));
	if (!has_one_column && perf_script_recognise(input))
		return perf_script_read(input, run);
	return folded_read(input, has_one_column, run);
}

struct error *import_file(struct input *input, bool has_one_column, struct imported_run *run,
			  json_t *outcome)
{
	TRY(read_any(input, has_one_column, run));
	if (!run->sent_samples && !run->profile->samples.count)
		return error_create(ERROR_CORRUPT, "Record again, for longer.", "The file %s",
				    input->is_cut ? "is truncated before its first sample"
						  : "has no samples");
	if (input->is_cut)
		imported_run_warn_cut(run);
	resolve_sources(run->profile, run->finder->source_dir);
	imported_run_send(run);
	json_object_set(outcome, "format", json_object_get(run->recording, "imported"));
	json_object_set(outcome, "skipped_records",
			json_object_get(run->recording, "skipped_records"));
	json_object_set(outcome, "problems", run->warnings);
	return NULL;
}

static struct error *explain_no_gain(const struct profile *profile)
{
	AUTO(buffer) struct buffer wanted = {0};
	size_t count = 0;

	for (int is_system = 0; is_system <= 1; is_system++) {
		VECTOR_EACH(module, &profile->modules) {
			if (module->kind == MODULE_FILE && module->names != NAMES_DEBUG &&
			    module->build_id && module_is_system(profile, module) == is_system &&
			    count++ < LISTED_MODULE_LIMIT)
				buffer_format(&wanted, "%s%.80s (build id %.64s)",
					      wanted.size ? ", " : "",
					      profile_string(profile, module->name),
					      profile_string(profile, module->build_id));
		}
	}

	struct error *error = error_create(
		ERROR_NOT_FOUND, "Source files must have the names that its debug info gives them.",
		"None of these files has symbols or source that the run lacks");

	return count ? error_with_remedy(error,
					 "It needs the debug file or the unstripped binary of %s.",
					 wanted.bytes)
		     : error;
}

/* What the recorder said of debug files no longer holds, and what is said now stays with the run.
 */
static void renew_warnings(struct profile *profile, json_t *problems)
{
	json_t *kept = json_array();
	json_t *warning;
	size_t index;

	json_array_foreach(json_object_get(profile->facts, "warnings"), index, warning) {
		if (!text_equals(json_get_text(warning, "kind"), "debug-file-mismatch"))
			json_array_append(kept, warning);
	}
	json_array_extend(kept, problems);
	json_object_set_new(profile->facts, "warnings", kept);
}

struct error *resolve_run(struct imported_run *run, json_t *outcome)
{
	struct profile *profile = run->profile;
	size_t texts_before = profile_count_source_texts(profile);
	json_t *gains = json_array();
	json_t *problems = json_array();

	json_object_set_new(outcome, "modules", gains);
	json_object_set_new(outcome, "problems", problems);
	resolve_names(profile, run->finder, gains, problems);
	resolve_sources(profile, run->finder->source_dir);

	size_t texts = profile_count_source_texts(profile) - texts_before;

	if (!texts && !json_array_size(gains))
		return explain_no_gain(profile);
	if (json_array_size(gains))
		renew_warnings(profile, problems);
	json_set_integer(outcome, "source_files", (int64_t)texts);
	imported_run_send(run);
	return NULL;
}
