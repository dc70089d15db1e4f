#include "core/findings/survey.h"

#include "core/base/memory.h"
#include "core/findings/verdict.h"

static void weigh_cpu_time(struct survey *survey, const struct weighing *given)
{
	if (metric_find(survey->profile, CPU_TIME_METRIC) == NO_INDEX)
		return;
	if (given->stacks && given->filter.takes_all && !given->filter.reshaped &&
	    text_equals(given->scale.name, CPU_TIME_METRIC)) {
		survey->cpu = given;
		return;
	}
	survey->owned = NEW(struct weighing);
	survey->cpu = survey->owned;
	/* It cannot fail: the metric was found, and nothing else is selected. */
	error_destroy(weighing_init(survey->owned, survey->profile,
				    &(struct selection){.metric = CPU_TIME_METRIC}));
}

void survey_init(struct survey *survey, const struct weighing *weighing)
{
	*survey = (struct survey){.profile = weighing->filter.run};
	survey->verdict = verdict_reach(survey->profile);
	weigh_cpu_time(survey, weighing);
}

void survey_deinit(struct survey *survey)
{
	free(survey->verdict);
	if (survey->owned)
		weighing_deinit(survey->owned);
	free(survey->owned);
}
