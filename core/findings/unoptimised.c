#include "core/base/memory.h"
#include "core/findings/blame.h"
#include "core/findings/rules.h"
#include "core/query/units.h"

#define LEAST_SHARE 0.20

/* Only the instructions themselves count: what they call may well be optimised. */
static bool is_unoptimised(const struct profile *profile, size_t stack)
{
	return profile->locations.items[profile->stacks.items[stack].location].flags &
	       LOCATION_UNOPTIMISED;
}

static bool has_unoptimised_code(const struct profile *profile)
{
	VECTOR_EACH(location, &profile->locations) {
		if (location->flags & LOCATION_UNOPTIMISED)
			return true;
	}
	return false;
}

static const char *advice_for(const char *path)
{
	if (path && text_ends_with(path, ".rs"))
		return "Build with cargo build --release, and debug = true in that profile. Then "
		       "record again: the hot spots are likely to move.";
	if (path && text_ends_with(path, ".go"))
		return "Build without -gcflags=-N. Then record again: the hot spots are likely to "
		       "move.";
	return "Build with -O2 -g; in CMake, that is the build type RelWithDebInfo. Then record "
	       "again: the hot spots are likely to move.";
}

void find_unoptimised(const struct survey *survey, struct findings *findings)
{
	const struct profile *profile = survey->profile;

	if (!survey->cpu || !has_unoptimised_code(profile))
		return;

	AUTO_FREE struct amount *weights = NEW_ARRAY(struct amount, profile->stacks.count);
	struct amount cost = {0};

	for (size_t i = 0; i < profile->stacks.count; i++) {
		if (survey->cpu->stacks[i].samples && is_unoptimised(profile, i)) {
			weights[i] = survey->cpu->stacks[i];
			amount_add(&cost, weights[i]);
		}
	}
	if (!survey_is_notable(survey, cost, LEAST_SHARE))
		return;

	struct blame blame = blame_stacks(survey, weights, (struct activity_choice){0});
	struct finding *finding = finding_add(findings, "unoptimised", "Built without optimisation",
					      cost.value / survey->cpu_ns);
	AUTO_FREE char *share = units_format_share(finding->share);
	AUTO_FREE char *claim = text_format(
		"Code that was compiled without optimisation takes %s of the CPU time", share);

	finding_add_cost(finding, survey, cost, "in units whose debug info shows no optimisation");
	blame_conclude(&blame, survey, claim, finding);
	finding_set_parameter(finding, "metric", CPU_TIME_METRIC);
	finding->advice = text_copy(advice_for(file_path(profile, finding->place.file)));
}
