#include "core/findings/blame.h"
#include "core/findings/rules.h"
#include "core/query/units.h"

#define LEAST_SHARE 0.25

void find_allocator_heavy(const struct survey *survey, struct findings *findings)
{
	/* Whoever touches a page first pays for it, and that is often the allocator's header. */
	const struct activity_choice choice = {ALLOCATING, FAULTING};
	struct amount cost = survey_cost(survey, choice);

	if (!survey_is_notable(survey, cost, LEAST_SHARE))
		return;

	struct blame blame = blame_cpu_time(survey, choice);
	struct finding *finding = finding_add(findings, "allocator-heavy", "Allocator-heavy",
					      cost.value / survey->cpu_ns);
	AUTO_FREE char *share = units_format_share(finding->share);
	AUTO_FREE char *claim =
		text_format("Allocating and freeing memory takes %s of the CPU time", share);

	finding_add_cost(finding, survey, cost, "in the allocator");
	blame_conclude(&blame, survey, claim, finding);
	finding_set_parameter(finding, "metric", CPU_TIME_METRIC);
	finding->advice = text_copy(
		"Allocate less often: keep an object or a buffer from one iteration to the next, "
		"reserve a container's size in advance, or take short-lived objects from the stack "
		"or an arena.");
}
