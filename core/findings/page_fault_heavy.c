#include "core/findings/blame.h"
#include "core/findings/rules.h"
#include "core/query/executions.h"
#include "core/query/units.h"

#define LEAST_SHARE 0.25

/*
 * Without the kernel's stacks, system time counts if faults alone can account for it. One takes
 * about 0.25 us on bare metal, and several in a virtual machine.
 */
#define LEAST_SYSTEM_SHARE 0.40
#define MOST_NS_PER_FAULT 6000

/* The timer often fires as a fault returns, so the line that faults gathers user samples. */
#define LEADING_SHARE 0.5

/* Every program pays once for the memory that it uses, which is worth a word only if it is long. */
#define FIRST_TOUCH_BYTES_PER_FAULT 2048 /* half a page: some are read before they are written */
#define LEAST_FIRST_TOUCH_NS 1e9
#define LEAST_FIRST_TOUCH_SHARE 0.5

enum {
	LEADING_SAMPLES = 5
};

static double count_faults(const struct survey *survey)
{
	return survey_sum(survey, "target.minor-faults", NULL) +
	       survey_sum(survey, "target.major-faults", NULL);
}

/* Whether the faults are few enough to be those that filled a launched program's memory. */
static bool is_start_up_cost(const struct survey *survey, double cost_ns)
{
	const struct profile *profile = survey->profile;
	double peaks_bytes = 0;

	VECTOR_EACH(counter, &profile->counters) {
		if (text_equals(profile_string(profile, counter->name), "peak-resident-bytes"))
			peaks_bytes += (double)counter->value;
	}
	return profile_target(profile) == TARGET_LAUNCH &&
	       count_faults(survey) * FIRST_TOUCH_BYTES_PER_FAULT < peaks_bytes &&
	       cost_ns < LEAST_FIRST_TOUCH_SHARE * survey->cpu_ns &&
	       cost_ns < LEAST_FIRST_TOUCH_NS * (double)profile->executions.count;
}

static struct finding *add_finding(const struct survey *survey, struct findings *findings,
				   double cost_ns)
{
	struct finding *finding = finding_add(findings, "page-fault-heavy", "Page-fault-heavy",
					      cost_ns / survey->cpu_ns);

	finding_set_parameter(finding, "metric", CPU_TIME_METRIC);
	finding->advice = text_copy("Touch fewer new pages: keep large buffers instead of freeing "
				    "and allocating them again. For memory that is needed only "
				    "once, use huge pages (MADV_HUGEPAGE) or MAP_POPULATE.");
	return finding;
}

static void report_sampled(const struct survey *survey, struct findings *findings,
			   struct amount cost)
{
	struct blame blame = blame_cpu_time(survey, (struct activity_choice){FAULTING});
	struct finding *finding = add_finding(survey, findings, cost.value);
	AUTO_FREE char *share = units_format_share(finding->share);
	AUTO_FREE char *claim = text_format("Page faults take %s of the CPU time", share);
	AUTO_FREE char *faults = units_format(count_faults(survey), "count");

	finding_add_cost(finding, survey, cost, "in the kernel's handling of page faults");
	blame_conclude(&blame, survey, claim, finding);
	if (count_faults(survey) > 0)
		finding_add_evidence(finding, "The kernel counted %s faults.", faults);
}

static void suggest_place(const struct survey *survey, struct finding *finding)
{
	struct blame blame = blame_cpu_time(survey, (struct activity_choice){.none = IN_KERNEL});
	struct amount lead = blame.sites[0].cost;

	if (lead.samples < LEADING_SAMPLES || lead.value < LEADING_SHARE * blame.total.value)
		return;

	AUTO_FREE char *share = units_format_share(lead.value / blame.total.value);
	AUTO_FREE char *why = text_format("which has %s of the user time", share);

	blame_suggest(&blame, survey, why, finding);
}

static void report_counted(const struct survey *survey, struct findings *findings)
{
	double faults = count_faults(survey);
	double calls = survey_sum(survey, "target.read-calls", NULL) +
		       survey_sum(survey, "target.write-calls", NULL);
	double system_ns = survey->unexplained_kernel_ns;

	if (system_ns < LEAST_UNEXPLAINED_NS || system_ns < LEAST_SYSTEM_SHARE * survey->cpu_ns ||
	    system_ns > MOST_NS_PER_FAULT * faults || calls > faults / 4 ||
	    !survey_matters(survey, system_ns) || is_start_up_cost(survey, system_ns))
		return;

	struct finding *finding = add_finding(survey, findings, system_ns);
	AUTO_FREE char *share = units_format_share(finding->share);
	AUTO_FREE char *count = units_format(faults, "count");
	AUTO_FREE char *system = units_format(system_ns, "ns");
	AUTO_FREE char *each = units_format(system_ns / faults, "ns");

	finding->text = text_format("Page faults take up to %s of the CPU time.", share);
	finding_add_evidence(finding,
			     "There were %s faults in %s of system time, which is one every %s.",
			     count, system, each);
	finding_add_evidence(finding,
			     "This is an estimate, as the run has no stacks of the kernel.");
	suggest_place(survey, finding);
}

void find_page_fault_heavy(const struct survey *survey, struct findings *findings)
{
	struct amount cost = survey_cost(survey, (struct activity_choice){FAULTING});

	if (survey_is_notable(survey, cost, LEAST_SHARE) && !is_start_up_cost(survey, cost.value))
		report_sampled(survey, findings, cost);
	else if (survey->cpu)
		report_counted(survey, findings);
}
