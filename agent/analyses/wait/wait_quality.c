#include "agent/analyses/wait/wait_quality.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "core/base/clock.h"
#include "core/profile/problem.h"
#include "core/profile/waiting.h"

#define NOTABLE_UNKNOWN_SHARE 0.001
#define NOTABLE_UNKNOWN_NS (10 * NS_PER_MS)
#define NOTABLE_UNSEEN_SHARE 0.05
#define NOTABLE_UNSEEN_NS (100 * NS_PER_MS)
#define NOTABLE_DELAY_SHARE 0.02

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

	if (!lost && (share < NOTABLE_UNKNOWN_SHARE || counts->unknown_ns < NOTABLE_UNKNOWN_NS))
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

static void warn_of_missing_stacks(const struct wait_counts *counts, uint64_t lost,
				   json_t *warnings)
{
	double share = share_of(counts->unseen_ns, counts->wait_ns);

	if (lost)
		problem_add(
			warnings, "lost-wait-stacks",
			"Use frame pointers (--call-stack fp), whose samples are far smaller.",
			"The stacks of %" PRIu64 " context switches (%.1f%%) were lost because the "
			"buffers were full. Their times are whole, but %.1f%% of the waiting is "
			"under " UNSEEN_STACK_NAME,
			lost,
			100 * share_of((int64_t)lost, (int64_t)(lost + counts->switch_samples)),
			100 * share);
	else if (share > NOTABLE_UNSEEN_SHARE && counts->unseen_ns > NOTABLE_UNSEEN_NS &&
		 !counts->denial.code)
		problem_add(
			warnings, "wait-stacks-unseen",
			"Record for longer, or launch the program under Perfboard with no delay.",
			"%.0f%% of the waiting is under " UNSEEN_STACK_NAME
			": those waits began before the recording did",
			100 * share);
}

static void warn_of_polling(const struct wait_counts *counts, json_t *warnings)
{
	double estimated = share_of(counts->estimated_ns, counts->wait_ns);
	double unseen = share_of(counts->unseen_ns, counts->wait_ns);

	problem_add(warnings, "wait-stacks-polled",
		    "For the stack of every wait, and for kernel time, record as root or run "
		    "`" ALLOW_KERNEL_SAMPLES_COMMAND "`.",
		    "This account may not sample the kernel, as kernel.perf_event_paranoid is %d. "
		    "Each wait's time is measured, but stacks and reasons come from looking at "
		    "blocked threads now and then: they are estimated for %.1f%% of the waiting, "
		    "and missing for %.1f%%",
		    perf_paranoid_level(), 100 * estimated, 100 * unseen);
}

static void warn_of_hidden_delays(const struct wait_counts *counts, json_t *warnings)
{
	int64_t hidden_ns = (int64_t)counts->unseen_wakeups * counts->mean_delay_ns;

	if (counts->delay_source == DELAYS_UNKNOWN && counts->switches)
		problem_add(
			warnings, "wakeups-unseen",
			"Record as root outside any container, or on a kernel with "
			"CONFIG_SCHED_INFO.",
			"Wake-ups could not be seen, so blocked time includes the wait for a CPU "
			"that follows each, and runnable time is only that after preemption");
	else if (hidden_ns > NOTABLE_UNSEEN_NS &&
		 share_of(hidden_ns, counts->wait_ns) > NOTABLE_DELAY_SHARE)
		problem_add(warnings, "wakeups-unseen",
			    "Record as root outside any container, or on a quieter machine.",
			    "Threads ended before their last %" PRIu64 " waits for a CPU could be "
			    "measured, so these count as blocked time: roughly %.1f s, going by "
			    "the others",
			    counts->unseen_wakeups, (double)hidden_ns / NS_PER_S);
}

uint64_t wait_quality_lost(const struct wait_tally *tally, const struct execution_report *report)
{
	return lost_records(&tally->counts, report) + lost_stacks(&tally->counts, report);
}

json_t *wait_quality_fact(const struct wait_tally *tally, const struct execution_report *report)
{
	static const char *const delay_names[] = {"none", "totals", "wakeups"};
	const struct wait_counts *counts = &tally->counts;
	const struct event_total *counted = &report->totals[EVENT_SWITCH_SAMPLES];
	json_t *fact = json_object();

	json_set_integer(fact, "switches", (int64_t)counts->switches);
	json_set_quantity(fact, "counted_switches",
			  counted->is_open ? (double)counted->count : NAN);
	json_set_integer(fact, "lost_records", (int64_t)lost_records(counts, report));
	json_set_integer(fact, "lost_stacks", (int64_t)lost_stacks(counts, report));
	json_set_integer(fact, "unseen_wakeups", (int64_t)counts->unseen_wakeups);
	json_set_integer(fact, "unknown_ns", counts->unknown_ns);
	json_set_integer(fact, "estimated_ns", counts->estimated_ns);
	json_set_integer(fact, "unseen_ns", counts->unseen_ns);
	json_set_integer(fact, "unsampled_cpu_ns", counts->unsampled_cpu_ns);
	json_set_text(fact, "delays", delay_names[counts->delay_source]);
	return fact;
}

void wait_quality_warn(const struct wait_tally *tally, const struct sampling_plan *plan,
		       const struct execution_report *report, json_t *warnings)
{
	const struct wait_counts *counts = &tally->counts;

	warn_of_unknown_time(counts, lost_records(counts, report), warnings);
	denial_warn(counts->denial, warnings);
	if (plan->waits.samples_switches)
		warn_of_missing_stacks(counts, lost_stacks(counts, report), warnings);
	else
		warn_of_polling(counts, warnings);
	warn_of_hidden_delays(counts, warnings);
}
