#include "core/findings/blame.h"
#include "core/findings/rules.h"
#include "core/query/units.h"

#define LEAST_SHARE 0.25

void find_copy_heavy(const struct survey *survey, struct findings *findings)
{
	const struct activity_choice choice = {COPYING, FAULTING | ALLOCATING};
	struct amount cost = survey_cost(survey, choice);

	if (!survey_is_notable(survey, cost, LEAST_SHARE))
		return;

	struct blame blame = blame_cpu_time(survey, choice);
	struct finding *finding =
		finding_add(findings, "copy-heavy", "Copy-heavy", cost.value / survey->cpu_ns);
	AUTO_FREE char *share = units_format_share(finding->share);
	AUTO_FREE char *claim = text_format("Copying memory takes %s of the CPU time", share);

	finding_add_cost(finding, survey, cost, "in memcpy, memmove and the like");
	blame_conclude(&blame, survey, claim, finding);
	finding_set_parameter(finding, "metric", CPU_TIME_METRIC);
	finding->advice = text_copy(
		"Copy less: pass a pointer, a reference or a slice, move or swap buffers, and "
		"build data where it is needed. If an array is shifted at each insertion or "
		"removal, use a ring or a deque.");
}
