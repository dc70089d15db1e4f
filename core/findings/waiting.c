#include "core/findings/waiting.h"

#include "core/findings/verdict.h"
#include "core/query/ownership.h"

double survey_blocked_ns(const struct survey *survey, enum wait_reason reason)
{
	return survey->verdict ? time_blocked_ns(&survey->verdict->figures, reason) : 0;
}

double survey_working_ns(const struct survey *survey)
{
	double sum = survey->cpu_ns;

	for (enum wait_reason reason = 0; reason < REASON_COUNT; reason++)
		sum += survey_blocked_ns(survey, reason);
	return sum;
}

bool survey_has_waits(const struct survey *survey)
{
	return metric_find(survey->profile, WAIT_TIME_METRIC) != NO_INDEX;
}

void survey_waits(const struct survey *survey, struct waits *out)
{
	/* It cannot fail, as nothing is selected. */
	error_destroy(waits_init(out, survey->profile, &(struct selection){0}));
}

struct blame blame_waits(const struct survey *survey, const struct wait_group *group)
{
	struct blame blame = {.total = {group->sum.total_ns}};

	VECTOR_EACH(site, &group->sites) {
		const struct frame *frame = &survey->profile->frames.items[site->frame];

		if (function_ownership(survey->profile, frame->function) >= OWNED_BY_OTHERS)
			blame_add_site(&blame, (struct blamed_site){
						       {frame->function, frame->file, frame->line},
						       {site->sum.total_ns}});
	}
	return blame;
}
