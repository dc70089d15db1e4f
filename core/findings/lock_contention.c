#include "core/findings/rules.h"
#include "core/findings/verdict.h"
#include "core/findings/waiting.h"
#include "core/query/units.h"

/* Of the time that threads run or wait for locks. */
#define LEAST_SHARE 0.20
/* A program that mostly waits for something else has no use for faster locks. */
#define LEAST_OVERALL_SHARE 0.10
#define LEAST_NS 50e6

enum {
	LEAST_SITE_SAMPLES = 2,
	CONCLUSIVE_SAMPLES = 10
};

static const struct activity_choice contended = {CONTENDED};

/*
 * Where the kernel is not sampled, its time is shared out among the calls that were seen entering
 * it. That holds only if nearly all of them are a lock's.
 */
static double hidden_futex_ns(const struct survey *survey)
{
	enum {
		LEAST_SAMPLES = 10,
		LEAD = 4
	};
	struct amount own = survey_cost(survey, (struct activity_choice){CONTENDED, SPINNING});
	struct amount others =
		survey_cost(survey, (struct activity_choice){IN_SYSTEM_CALL, LOCKING});

	if (own.samples < LEAST_SAMPLES || own.samples < LEAD * others.samples)
		return 0;
	return survey->unexplained_kernel_ns * own.value / (own.value + others.value);
}

/* The line that takes a lock says more than the one that lets it go. */
static struct blame blame_samples(const struct survey *survey)
{
	static const struct activity_choice choices[] = {{CONTENDED, RELEASING}, {CONTENDED}};

	for (size_t i = 0; i < ARRAY_LENGTH(choices); i++) {
		if (survey_cost(survey, choices[i]).samples >= LEAST_SITE_SAMPLES)
			return blame_cpu_time(survey, choices[i]);
	}
	return (struct blame){0};
}

static void conclude_from_samples(const struct survey *survey, const char *claim,
				  struct finding *finding)
{
	struct blame blame = blame_samples(survey);

	if (blame.site_count && blame.total.samples >= CONCLUSIVE_SAMPLES) {
		blame_conclude(&blame, survey, claim, finding);
	} else {
		finding->text = text_format("%s.", claim);
		blame_suggest(&blame, survey, "going by the few samples in lock calls", finding);
	}
	if (finding->view)
		finding_set_parameter(finding, "metric", CPU_TIME_METRIC);
	if (!survey_has_waits(survey))
		finding->next_analysis = "wait";
}

static void conclude_from_waits(const struct survey *survey, const char *claim,
				struct finding *finding)
{
	AUTO(waits) struct waits waits = {0};

	survey_waits(survey, &waits);
	if (waits.locks.count == 0) {
		conclude_from_samples(survey, claim, finding);
		return;
	}

	const struct wait_group *lock = &waits.locks.items[0];
	struct blame blame = blame_waits(survey, lock);
	AUTO_FREE char *total = units_format(lock->sum.total_ns, "ns");
	AUTO_FREE char *longest = units_format(lock->sum.longest_ns, "ns");
	AUTO_FREE char *count = finding_format_times(lock->sum.waits);
	bool is_main =
		lock->name && 2 * lock->sum.total_ns >= survey_blocked_ns(survey, REASON_LOCK);
	AUTO_FREE char *named =
		is_main ? text_format("%s (chiefly %s)", claim, lock->name) : text_copy(claim);

	finding_add_evidence(finding, "%zu thread%s waited %s for %s: %s in all, and %s at most.",
			     lock->threads, lock->threads == 1 ? "" : "s", count,
			     lock->name ? lock->name : "locks that were not identified", total,
			     longest);
	blame_conclude(&blame, survey, named, finding);
	if (blame.site_count == 0)
		finding->view = "waits";
	finding_set_parameter(finding, "metric", WAIT_TIME_METRIC);
	json_set_text(finding->details, "lock", lock->name);
}

static void add_evidence(const struct survey *survey, double blocked_ns, double hidden_ns,
			 struct finding *finding)
{
	struct amount cost = survey_cost(survey, contended);
	AUTO_FREE char *blocked = units_format(blocked_ns, "ns");
	AUTO_FREE char *hidden = units_format(hidden_ns, "ns");

	if (blocked_ns > 0)
		finding_add_evidence(finding, "Threads were blocked on locks for %s%s.", blocked,
				     survey_has_waits(survey) ? "" : " (estimated)");
	if (cost.samples >= LEAST_SITE_SAMPLES)
		finding_add_cost(finding, survey, cost,
				 "spent spinning, or going to sleep and waking, for a held lock");
	if (hidden_ns > 0)
		finding_add_evidence(
			finding, "Those calls take another %s in the kernel (estimated).", hidden);
}

static bool is_sure(const struct survey *survey, double blocked_ns, double busy_ns)
{
	double sure_ns = survey->verdict ? blocked_ns * survey->verdict->figures.sure_lock_part : 0;

	return (sure_ns >= LEAST_NS ||
		survey_cost(survey, contended).samples >= SURVEY_LEAST_SAMPLES) &&
	       sure_ns + busy_ns >= SURE_PART * LEAST_SHARE * (survey->cpu_ns + sure_ns);
}

static const char *advice_for(const char *lock)
{
	if (text_equals(lock, GIL_TITLE))
		return "Python runs one thread at a time. Compute in processes (multiprocessing), "
		       "in "
		       "a library that lets go of the GIL, or in a free-threaded build.";
	return "Hold the lock for less time: do the work outside it, collect results in each "
	       "thread "
	       "and merge them once, or split it into a lock for each part of the data.";
}

void find_lock_contention(const struct survey *survey, struct findings *findings)
{
	if (!survey->cpu)
		return;

	double blocked_ns = survey_blocked_ns(survey, REASON_LOCK);
	double hidden_ns = hidden_futex_ns(survey);
	double busy_ns = survey_cost(survey, contended).value + hidden_ns;
	double lost_ns = blocked_ns + busy_ns;
	double share = lost_ns / survey_working_ns(survey);

	if (!is_sure(survey, blocked_ns, busy_ns) || lost_ns < LEAST_NS ||
	    !(share >= LEAST_OVERALL_SHARE) ||
	    lost_ns < LEAST_SHARE * (survey->cpu_ns + blocked_ns) ||
	    lost_ns < LEAST_OVERALL_SHARE * survey_own_elapsed_ns(survey))
		return;

	struct finding *finding =
		finding_add(findings, "lock-contention", "Lock contention", share);
	AUTO_FREE char *percent = units_format_share(finding->share);
	bool is_estimate = hidden_ns > 0 || (blocked_ns > 0 && !survey_has_waits(survey));
	AUTO_FREE char *claim = text_format("Threads lose %s%s of their working time to locks",
					    is_estimate ? "about " : "", percent);

	finding->details = json_pack("{sn}", "lock");
	add_evidence(survey, blocked_ns, hidden_ns, finding);
	if (survey_has_waits(survey) && 2 * blocked_ns >= busy_ns)
		conclude_from_waits(survey, claim, finding);
	else
		conclude_from_samples(survey, claim, finding);
	finding->advice = text_copy(advice_for(json_get_text(finding->details, "lock")));
}
