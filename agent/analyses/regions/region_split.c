#include "agent/analyses/regions/region_split.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "core/base/clock.h"

#define CUT_NOTE "A call was open when the recording began or ended, or when its thread did."
#define LOOKS_NOTE                                                                                 \
	"The time off the CPU is measured, and looks at the thread say what for. They can take a " \
	"condition for a lock. A wait analysis measures each wait."
#define POLLED_NOTE                                                                                \
	"Each wait is timed, but its reason is from a look at it or at a like one. Root sees "     \
	"every one."
#define NO_REASON_NOTE "No look fell into its waits. A wait analysis as root sees every one."
#define BRIEF_NOTE                                                                                 \
	"Its calls are too short to be counted without pauses. A counters analysis makes those."
#define STALL_NOTE "The share of its cycles in user mode that were stalled, by %s."

/* Looks stand for at most this many times their own time. What is left over has no reason. */
#define LARGEST_SCALE 4.0

/* Of the wall time: what a wait analysis may leave without a reason, and still be called measured.
 */
#define UNEXPLAINED_SHARE 0.01

static int64_t sum_of(const int64_t parts_ns[REASON_COUNT])
{
	int64_t sum_ns = 0;

	for (int reason = 0; reason < REASON_COUNT; reason++)
		sum_ns += parts_ns[reason];
	return sum_ns;
}

static void spread(const int64_t parts_ns[REASON_COUNT], double scale, struct region_time *row)
{
	for (int reason = 0; reason < REASON_COUNT; reason++)
		row->waiting_ns[reason] += (int64_t)((double)parts_ns[reason] * scale);
}

static int64_t unexplained_ns(const struct region_time *row)
{
	return row->wall_ns - row->running_ns - sum_of(row->waiting_ns);
}

/* Also the time that a hypervisor or an interrupt took, which is no switch. */
static void add_known_delay(const struct region_figures *figures, struct region_time *row)
{
	int64_t more_ns = figures->delayed_ns - row->waiting_ns[REASON_CPU];

	row->waiting_ns[REASON_CPU] += MAX(0, MIN(more_ns, unexplained_ns(row)));
}

static void split_by_looks(const struct region_figures *figures, struct region_time *row)
{
	double seen_ns = (double)sum_of(figures->seen_ns);

	add_known_delay(figures, row);
	if (seen_ns > 0)
		spread(figures->seen_ns, fmin((double)unexplained_ns(row) / seen_ns, LARGEST_SCALE),
		       row);
}

/* The scheduler's clock and the records of switches disagree by a microsecond or so for each. */
static void split_by_samples(const struct region_sum *sum, struct region_time *row)
{
	int64_t sampled_ns = sum_of(sum->sampled_ns);

	if (sampled_ns > 0)
		spread(sum->sampled_ns, fmin(1, (double)row->wall_ns / (double)sampled_ns), row);
	row->running_ns += MIN(0, unexplained_ns(row));
	add_known_delay(&sum->figures, row);
}

static const char *doubt_of_waits(const struct region_time *row, enum wait_evidence evidence)
{
	int64_t unknown_ns = row->waiting_ns[REASON_UNKNOWN];

	if (evidence == EVIDENCE_OF_SWITCHES)
		return (double)unknown_ns > UNEXPLAINED_SHARE * (double)row->wall_ns
			       ? "Part of its time off the CPU was seen in no wait: records were "
				 "lost, or a hypervisor took it."
			       : NULL;
	if (unknown_ns &&
	    unknown_ns == row->wall_ns - row->running_ns - row->waiting_ns[REASON_CPU])
		return NO_REASON_NOTE;
	return evidence == EVIDENCE_OF_LOOKS ? LOOKS_NOTE : POLLED_NOTE;
}

static void split_waits(const struct region_sum *sum, enum wait_evidence evidence,
			struct region_time *row, struct profile *profile)
{
	if (!sum->figures.blocked_stretches) {
		row->waiting_ns[REASON_CPU] = unexplained_ns(row);
		return;
	}
	if (evidence == EVIDENCE_OF_LOOKS)
		split_by_looks(&sum->figures, row);
	else
		split_by_samples(sum, row);
	/* What rounding leaves is no wait. */
	if (unexplained_ns(row) <= REASON_COUNT)
		row->running_ns += unexplained_ns(row);
	row->waiting_ns[REASON_UNKNOWN] += unexplained_ns(row);
	row->wait_note = profile_intern(profile, doubt_of_waits(row, evidence));
	row->wait_source = row->wait_note ? SOURCE_ESTIMATED : SOURCE_MEASURED;
}

static char *estimate_stalls(const struct region_sum *sum, const struct region_harvest *harvest,
			     struct region_time *row)
{
	const struct region_events *events = harvest->events;
	size_t first = region_events_task_slots(events);
	const struct reading *readings = sum->readings ? sum->readings + first : NULL;

	row->stall_source = SOURCE_UNAVAILABLE;
	if (events->stall_lack)
		return text_copy(events->stall_lack);
	if (readings && readings[STALL_CYCLES].count > 0) {
		double share = readings[STALL_STALLED_CYCLES].count / readings[STALL_CYCLES].count;

		row->stall_source = SOURCE_ESTIMATED;
		row->memory_stall_ns = llround(fmin(share, 1) * (double)row->running_ns);
		return text_format(STALL_NOTE,
				   events->stalls.events.items[STALL_STALLED_CYCLES].name);
	}
	if (harvest->refusals.items[first])
		return text_format("Its counters could not be opened: %s.",
				   strerror(harvest->refusals.items[first]));
	return text_copy(readings && readings->enabled_ns ? "No hardware counter was free for it."
							  : BRIEF_NOTE);
}

struct region_time region_split(const struct region_sum *sum, enum wait_evidence evidence,
				const struct region_harvest *harvest, struct profile *profile)
{
	const struct region_figures *figures = &sum->figures;
	struct region_time row = {
		.thread = sum->thread,
		.region = sum->name,
		.parent = sum->parent,
		.calls = figures->calls,
		.recursive_calls = figures->recursive_calls,
		.cut_calls = figures->cut_calls,
		.wall_ns = figures->wall_ns,
		.running_ns = region_sum_running_ns(sum),
		.time_source = figures->cut_calls ? SOURCE_ESTIMATED : SOURCE_MEASURED,
		.time_note = figures->cut_calls ? profile_intern(profile, CUT_NOTE) : 0,
	};

	split_waits(sum, evidence, &row, profile);

	AUTO_FREE char *stall_note = estimate_stalls(sum, harvest, &row);

	row.stall_note = profile_intern(profile, stall_note);
	return row;
}
