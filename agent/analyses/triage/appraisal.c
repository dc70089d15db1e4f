#include "agent/analyses/triage/appraisal.h"

#include "core/base/clock.h"

#define ENDS_NOTE "At least this: a process ended, and none of the target's took over its figures."
#define CLOCK_NOTE                                                                                 \
	"By the task clock, and split roughly: processes left no figures when they ended."
#define HIDDEN_NOTE "At least this: a process is hidden from this account."
#define BYSTANDER_NOTE "May include the last moments of a child that is older than the recording."
#define IO_NOTE "At least this: the I/O of a process could not be read."
#define NO_IO_NOTE "The kernel keeps no I/O figures, or this account may not read the target's."
#define THREADS_NOTE "At least this: it misses what threads did just before they ended."
#define SHORT_NOTE "Partly sampled: many threads ended too soon to be read."
#define NO_SCHEDSTAT_NOTE "Sampled: the kernel has no /proc/PID/schedstat."
#define ALL_CPUS_NOTE "On all CPUs, not only on those sampled."
#define SAMPLED_NOTE "Sampled from /proc."
#define DENIED_NOTE "Sampled from /proc. Some reasons are coarse: this account may not inspect all."
#define MACHINE_NOTE "Not kept for a whole machine, whose services mostly wait for work."
#define PEAK_NOTE "The most that was seen at once, with shared pages once for each process."

/* A running thread's books lag by a tick, and a process's children's by one of /proc. */
#define COVERAGE_SLACK_NS (10 * NS_PER_MS)

#define FEW_TICKS_NS (100 * NS_PER_MS)
#define UNSEEN_SLACK_NS (100 * NS_PER_MS)

/* What a forked process touches on its way to exec. */
#define EXEC_SLACK_BYTES (1 << 20)

static struct qualified doubted(int64_t value, const char *note)
{
	return (struct qualified){value, note ? SOURCE_ESTIMATED : SOURCE_MEASURED, note};
}

static int64_t larger(int64_t left, int64_t right)
{
	return left > right ? left : right;
}

/* Such as an orphan that came and went between two looks. */
static bool has_unseen_ends(const struct evidence *evidence)
{
	return evidence->event_clock_ns >
	       2 * evidence->watch->total.of[USAGE_CPU] + UNSEEN_SLACK_NS;
}

/* What holds for every sum over the processes. */
static const char *process_doubt(const struct evidence *evidence)
{
	if (evidence->is_some_cpus)
		return ALL_CPUS_NOTE;
	if (evidence->levels.hidden)
		return HIDDEN_NOTE;
	if (evidence->watch->has_lost_ends || evidence->levels.lost || has_unseen_ends(evidence))
		return ENDS_NOTE;
	return evidence->watch->has_reaped_bystander ? BYSTANDER_NOTE : NULL;
}

int64_t evidence_cpu_ns(const struct evidence *evidence)
{
	const struct target_watch *watch = evidence->watch;

	return larger(watch->total.of[USAGE_CPU],
		      watch->has_lost_ends ? evidence->event_clock_ns : 0);
}

bool evidence_covers_threads(const struct evidence *evidence)
{
	int64_t cpu_ns = evidence_cpu_ns(evidence);

	return evidence->has_schedstat &&
	       evidence->tally.running_ns + COVERAGE_SLACK_NS >= cpu_ns - cpu_ns / 10;
}

static void appraise_cpu(const struct evidence *evidence, struct qualified amounts[AMOUNT_COUNT])
{
	struct usage total = evidence->watch->total;
	const char *note = process_doubt(evidence);

	if (evidence_cpu_ns(evidence) > total.of[USAGE_CPU]) {
		int64_t unseen_ns = evidence_cpu_ns(evidence) - total.of[USAGE_CPU];

		/* A few ticks must not pass all that was not seen for time in the kernel. */
		total.of[USAGE_USER] += unseen_ns < FEW_TICKS_NS ? unseen_ns : FEW_TICKS_NS;
		total.of[USAGE_CPU] += unseen_ns;
		note = CLOCK_NOTE;
	}
	amounts[USAGE_USER] = doubted(usage_user_ns(&total), note);
	amounts[USAGE_SYSTEM] = doubted(total.of[USAGE_CPU] - usage_user_ns(&total), note);
	if (!evidence->has_outer_times)
		return;
	amounts[USAGE_USER] = doubted(evidence->outer_times.user_ns, NULL);
	amounts[USAGE_SYSTEM] = doubted(evidence->outer_times.system_ns, NULL);
}

static void appraise_io(const struct evidence *evidence, struct qualified amounts[AMOUNT_COUNT])
{
	const struct target_levels *levels = &evidence->levels;
	bool is_partial = levels->io_closed || evidence->watch->has_lost_io;
	bool is_empty = true;

	for (int item = USAGE_FIRST_IO; item < USAGE_COUNT; item++)
		is_empty &= amounts[item].value <= 0;
	for (int item = USAGE_FIRST_IO; is_partial && item < USAGE_COUNT; item++) {
		amounts[item] = is_empty ? (struct qualified){0, SOURCE_UNAVAILABLE, NO_IO_NOTE}
					 : doubted(amounts[item].value, IO_NOTE);
	}
}

static bool has_missed_threads(const struct evidence *evidence)
{
	return evidence->has_lost_threads ||
	       (evidence->has_schedstat && evidence->tally.running_ns + COVERAGE_SLACK_NS <
						   evidence->watch->total.of[USAGE_CPU]);
}

static const char *thread_doubt(const struct evidence *evidence)
{
	if (evidence->is_some_cpus || evidence->levels.hidden)
		return process_doubt(evidence);
	return has_missed_threads(evidence) ? THREADS_NOTE : NULL;
}

/*
 * What looks found ready, beyond the CPU time that was used, was waiting for a CPU. But an excess
 * that one look can account for may be chance, and would make a short run seem starved.
 */
static struct qualified appraise_queued(const struct evidence *evidence)
{
	const struct time_tally *tally = &evidence->tally;
	int64_t sampled_ns =
		tally->sampled_ready_ns - tally->largest_look_ns - evidence_cpu_ns(evidence);

	if (evidence_covers_threads(evidence))
		return doubted(tally->queued_ns, thread_doubt(evidence));
	return doubted(larger(tally->queued_ns, sampled_ns),
		       evidence->has_schedstat ? SHORT_NOTE : NO_SCHEDSTAT_NOTE);
}

void appraise_amounts(const struct evidence *evidence, struct qualified amounts[AMOUNT_COUNT])
{
	for (int item = 0; item < USAGE_COUNT; item++)
		amounts[item] = doubted(evidence->watch->total.of[item], process_doubt(evidence));
	appraise_cpu(evidence, amounts);
	appraise_io(evidence, amounts);
	amounts[AMOUNT_QUEUED] = appraise_queued(evidence);
	amounts[AMOUNT_VOLUNTARY_SWITCHES] =
		doubted(evidence->tally.voluntary_switches, thread_doubt(evidence));
	amounts[AMOUNT_INVOLUNTARY_SWITCHES] =
		doubted(evidence->tally.involuntary_switches, thread_doubt(evidence));
}

void appraise_final_switches(const struct evidence *evidence,
			     struct qualified amounts[AMOUNT_COUNT])
{
	const struct reaper *reaper = &evidence->watch->reaper;
	const int64_t reaped[] = {
		reaper->voluntary_switches - evidence->voluntary_switches_before,
		reaper->involuntary_switches - evidence->involuntary_switches_before,
	};
	bool is_whole = !evidence->levels.processes && !process_doubt(evidence);

	for (int i = 0; evidence->is_from_launch && i < 2; i++) {
		struct qualified *switches = &amounts[AMOUNT_VOLUNTARY_SWITCHES + i];

		*switches = doubted(larger(reaped[i], switches->value),
				    is_whole ? NULL : switches->note);
	}
}

struct qualified appraise_blocked_times(const struct evidence *evidence)
{
	if (evidence->is_whole_machine)
		return (struct qualified){0, SOURCE_UNAVAILABLE, MACHINE_NOTE};
	return doubted(0, evidence->has_denials ? DENIED_NOTE : SAMPLED_NOTE);
}

struct qualified appraise_peak(const struct evidence *evidence)
{
	const struct target_watch *watch = evidence->watch;
	int64_t mark_bytes = evidence->highest_mark_bytes;
	/* The mark of a reaped process may be that of the Perfboard which it was forked from. */
	bool has_last_mark =
		evidence->is_from_launch &&
		watch->reaper.peak_bytes > evidence->peak_before_bytes + EXEC_SLACK_BYTES;
	bool is_alone = watch->members_seen <= 1 && !watch->has_reaped_children;
	bool is_exact = is_alone && (evidence->levels.processes ? mark_bytes > 0 : has_last_mark);

	if (has_last_mark)
		mark_bytes = larger(mark_bytes, watch->reaper.peak_bytes);

	int64_t peak_bytes = larger(mark_bytes, evidence->most_resident_bytes);

	if (!peak_bytes)
		return (struct qualified){0, SOURCE_UNAVAILABLE, UNSEEN_NOTE};
	return doubted(peak_bytes, is_exact ? NULL : PEAK_NOTE);
}
