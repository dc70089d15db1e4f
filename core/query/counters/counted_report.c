/* What counts add to a report, and what a run without samples cannot answer. */
#include <sys/param.h>

#include "core/metrics/counts.h"
#include "core/query/counters/counters.h"

#define SAMPLE_REMEDY "Record a hotspot run, which can sample any event with --event NAME."

enum {
	THREAD_LIMIT = 1000
};

static struct error *needs_samples(const char *field, const char *flag)
{
	return error_with_field(
		error_create(ERROR_INVALID, SAMPLE_REMEDY,
			     "A counters run has no samples, so --%s does not apply", flag),
		field);
}

struct error *counters_check_report(const struct profile *profile,
				    const struct report_request *request)
{
	static const char *const possible[] = {"execution", "region"};
	struct selection selection = request->selection;

	if (!profile_is_counted(profile))
		return NULL;
	for (size_t i = 0; i < SELECTION_OPTION_COUNT; i++) {
		const struct selection_option *option = &selection_options[i];
		const char *value = *selection_slot(&selection, option);

		if (value && value[0] &&
		    text_index(option->parameter, possible, ARRAY_LENGTH(possible)) < 0)
			return needs_samples(option->parameter, option->flag);
	}
	return NULL;
}

void counters_add_to_report(const struct profile *profile, const struct report_request *request,
			    json_t *report)
{
	json_t *counted = NULL;

	if (!profile_has_named_events(profile) && !profile_is_counted(profile))
		return;
	error_destroy(query_counters(
		profile,
		&(struct counters_request){
			.execution = request->selection.execution,
			.region = request->selection.region,
			.limit = request->limit ? MIN(request->limit, THREAD_LIMIT) : THREAD_LIMIT,
			.is_timeless = true,
		},
		&counted));
	if (counted)
		json_object_set_new(report, "counted", counted);
}
