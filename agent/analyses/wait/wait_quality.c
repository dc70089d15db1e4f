#include "agent/analyses/wait/wait_quality.h"

#include <inttypes.h>
#include <sys/param.h>

#include "core/base/clock.h"
#include "core/profile/problem.h"
#include "core/profile/waiting.h"

#define NOTABLE_UNKNOWN_SHARE 0.001

void wait_tally_add(struct wait_tally *tally, const struct wait_harvest *harvest)
{
	tally->counts = harvest->counts;
	tally->sample_count += harvest->samples.count;
}

static double share_of(int64_t part, int64_t whole)
{
	return whole > 0 ? (double)part / (double)whole : 0;
}

/* The kernel's count is whole, but only newer kernels keep one. */
static uint64_t lost_records(const struct wait_counts *counts,
			     const struct execution_report *report)
{
	return MAX(counts->lost_switches,
		   report->totals[EVENT_SWITCHES].lost + report->totals[EVENT_WAKEUPS].lost);
}

static uint64_t lost_stacks(const struct wait_counts *counts, const struct execution_report *report)
{
	return MAX(counts->lost_switch_samples, report->totals[EVENT_SWITCH_SAMPLES].lost);
}

static void warn_of_unknown_time(const struct wait_counts *counts, uint64_t lost, json_t *warnings)
{
	double share = share_of(counts->unknown_ns, counts->known_ns + counts->unknown_ns);

	if (!lost && share < NOTABLE_UNKNOWN_SHARE)
		return;

	AUTO_FREE char *count = lost ? text_format("%" PRIu64, lost) : text_copy("Some");

	problem_add(warnings, "lost-switches",
		    "Record as root, which gets larger buffers and a higher priority, or record "
		    "fewer processes.",
		    "%s records of context switches were lost, so for %.3f s (%.1f%% of the "
		    "threads' time) it is not known whether they ran or waited; that time is "
		    "left out of the waits",
		    count, (double)counts->unknown_ns / NS_PER_S, 100 * share);
}

static void warn_of_lost_stacks(const struct wait_counts *counts, uint64_t lost, json_t *warnings)
{
	if (lost)
		problem_add(
			warnings, "lost-wait-stacks",
			"Use frame pointers (--call-stack fp), whose samples are far smaller.",
			"The stacks of %" PRIu64 " context switches (%.2g%%) were lost because "
			"the buffers were full, though not their durations",
			lost,
			100 * share_of((int64_t)lost, (int64_t)(lost + counts->switch_samples)));
}

void wait_quality_write(const struct wait_tally *tally, const struct sampling_plan *plan,
			const struct execution_report *report, json_t *quality, json_t *warnings)
{
	const struct wait_counts *counts = &tally->counts;

	(void)plan;
	(void)quality;
	denial_warn(counts->denial, warnings);
	warn_of_unknown_time(counts, lost_records(counts, report), warnings);
	warn_of_lost_stacks(counts, lost_stacks(counts, report), warnings);
}
