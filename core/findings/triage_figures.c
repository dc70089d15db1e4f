#include "core/findings/triage_figures.h"

#include <signal.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/query/executions.h"
#include "core/query/series.h"

/* A phase has several readings, so that their rounding does not show. */
#define SHORTEST_PHASE_NS (500.0 * NS_PER_MS)

struct reader {
	const struct profile *profile;
	const struct series_total *totals;
};

static const struct series_total *total_of(const struct reader *reader, const char *name,
					   const char *subject)
{
	uint32_t index = series_find(reader->profile, name, subject);

	return index != NO_INDEX && reader->totals[index].readings ? &reader->totals[index] : NULL;
}

static double sum_of(const struct reader *reader, const char *name, const char *subject)
{
	const struct series_total *total = total_of(reader, name, subject);

	return total ? fmax(0, total->sum) : NAN;
}

static double peak_of(const struct reader *reader, const char *name)
{
	const struct series_total *total = total_of(reader, name, NULL);

	return total && total->peak > 0 ? total->peak : NAN;
}

/* A counter also has the processes that lived between two readings. */
static double best_sum_of(const struct reader *reader, const char *counter_name)
{
	const struct profile *profile = reader->profile;
	AUTO_FREE char *name = text_format("target.%s", counter_name);
	double counted = NAN;

	VECTOR_EACH(counter, &profile->counters) {
		if (counter->source != SOURCE_UNAVAILABLE && counter->value >= 0 &&
		    text_equals(profile_string(profile, counter->name), counter_name))
			counted = fmax(counted, 0) + (double)counter->value;
	}
	return fmax(counted, sum_of(reader, name, NULL));
}

double *triage_execution_lengths(const struct profile *profile)
{
	double *lengths_ns = NEW_ARRAY(double, profile->executions.count);

	for (size_t i = 0; i < profile->executions.count; i++)
		lengths_ns[i] = fmax(0, (double)profile->executions.items[i].elapsed_ns);
	VECTOR_EACH(reading, &profile->readings) {
		if (profile->executions.items[reading->execution].ending == ENDING_NONE)
			lengths_ns[reading->execution] =
				fmax(lengths_ns[reading->execution], (double)reading->time_ns);
	}
	return lengths_ns;
}

static void read_times(const struct reader *reader, const double *lengths_ns,
		       struct triage_figures *figures)
{
	const struct profile *profile = reader->profile;
	const struct series_total *user = total_of(reader, "target.user-time", NULL);
	uint32_t queue = series_find(profile, "target.run-queue-time", NULL);

	for (size_t i = 0; i < profile->executions.count; i++) {
		const struct execution *execution = &profile->executions.items[i];
		bool has_ended = execution->ending != ENDING_NONE;

		figures->elapsed_ns += lengths_ns[i];
		figures->user_ns += has_ended ? time_if_known(execution->user_ns) : NAN;
		figures->system_ns += has_ended ? time_if_known(execution->system_ns) : NAN;
		figures->is_unfinished |= !has_ended;
		/* A shell passes on the death of its child as a status. */
		figures->was_killed |=
			(execution->ending == ENDING_SIGNALLED && execution->status == SIGKILL) ||
			(execution->ending == ENDING_EXITED && execution->status == 128 + SIGKILL);
	}
	if (isnan(figures->user_ns + figures->system_ns)) {
		figures->user_ns = sum_of(reader, "target.user-time", NULL);
		figures->system_ns = sum_of(reader, "target.system-time", NULL);
	}
	figures->covered_ns = user ? user->covered_ns : 0;
	figures->queue_ns = best_sum_of(reader, "run-queue-time");
	figures->queue_source = queue == NO_INDEX || isnan(figures->queue_ns)
					? SOURCE_UNAVAILABLE
					: profile->series.items[queue].source;
	figures->throttled_ns = best_sum_of(reader, "throttled-time");
}

static void read_target(const struct reader *reader, struct triage_figures *figures)
{
	figures->switches = best_sum_of(reader, "voluntary-switches");
	figures->major_faults = best_sum_of(reader, "major-faults");
	figures->faults = best_sum_of(reader, "minor-faults") + figures->major_faults;
	figures->calls = best_sum_of(reader, "read-calls") + best_sum_of(reader, "write-calls");
	figures->read_bytes = best_sum_of(reader, "read-bytes");
	figures->write_bytes = best_sum_of(reader, "write-bytes");
	figures->swapped_bytes = peak_of(reader, "target.swapped-bytes");
	figures->threads = peak_of(reader, "target.threads");
	figures->cpus = peak_of(reader, "target.cpus");
	figures->quota_cpus = peak_of(reader, "target.cpu-quota") / 1000;
	figures->memory_limit_bytes = peak_of(reader, "target.memory-limit-bytes");
	figures->limit_hits = sum_of(reader, "target.memory-limit-hits", NULL);
	figures->refaults = sum_of(reader, "target.refaults", NULL);
	figures->memory_stall_ns = sum_of(reader, "target.memory-stall-time", NULL);
	figures->oom_kills = sum_of(reader, "target.oom-kills", NULL);
}

static void read_machine(const struct reader *reader, struct triage_figures *figures)
{
	const json_t *facts = reader->profile->facts;
	double cpus = json_get_number(json_object_get(facts, "machine"), "cpus");
	size_t chosen = json_array_size(json_object_get(json_object_get(facts, "task"), "cpus"));

	figures->machine.cpus = cpus >= 1 ? cpus : NAN;
	figures->machine.page_bytes =
		json_get_number(json_object_get(facts, "machine"), "page_bytes");
	figures->cpus = fmin(chosen ? (double)chosen : figures->cpus, figures->machine.cpus);
	figures->machine.busy_ns = sum_of(reader, "machine.user-time", NULL) +
				   sum_of(reader, "machine.system-time", NULL);
	figures->machine.recorder_ns =
		fmax(0, json_get_number(json_object_get(facts, "quality"), "recorder_cpu_ns"));
	figures->machine.iowait_ns = sum_of(reader, "machine.iowait-time", NULL);
	figures->machine.steal_ns = sum_of(reader, "machine.steal-time", NULL);
	figures->machine.swap_in_bytes = sum_of(reader, "machine.swap-in-bytes", NULL);
	figures->machine.memory_pressure_ns = sum_of(reader, "pressure.some", "memory");
	figures->machine.io_pressure_ns = sum_of(reader, "pressure.some", "io");
}

/* Where a series goes in the first phase, or NULL. */
static double *phase_slot(const struct profile *profile, const struct series *series,
			  struct phase *first)
{
	const char *name = profile_string(profile, series->name);
	int reason = text_index(profile_string(profile, series->subject), wait_reason_names,
				REASON_COUNT);

	if (reason < 0 || reason == REASON_CPU)
		reason = REASON_OTHER;
	if (text_equals(name, "target.user-time") || text_equals(name, "target.system-time"))
		return &first->cpu_ns;
	if (text_equals(name, "target.blocked-time"))
		return &first->blocked_ns[reason];
	/* A launched program's children are all followed, so a look has only missed a new one. */
	if (reason == REASON_CHILD && profile_target(profile) == TARGET_LAUNCH)
		return NULL;
	return text_equals(name, "target.stalled-time") ? &first->stalled_ns[reason] : NULL;
}

static void spread_over_phases(const struct series_reading *reading, double length_ns, size_t count,
			       double *slot)
{
	double to = fmin(1, (double)reading->time_ns / length_ns) * (double)count;
	double from = fmax(0, to - (double)reading->interval_ns / length_ns * (double)count);

	for (size_t i = 0; i < count && to > from; i++) {
		double part = fmin(to, (double)i + 1) - fmax(from, (double)i);

		slot[i * (sizeof(struct phase) / sizeof(double))] +=
			(double)reading->value * fmax(0, part) / (to - from);
	}
}

static void read_phases(const struct reader *reader, const double *lengths_ns,
			struct triage_figures *figures)
{
	const struct profile *profile = reader->profile;
	AUTO_FREE double **slots = NEW_ARRAY(double *, profile->series.count);
	double mean_ns = figures->elapsed_ns / fmax(1, (double)profile->executions.count);
	size_t count = (size_t)fmax(1, fmin(mean_ns / SHORTEST_PHASE_NS, PHASE_LIMIT));

	figures->phase_count = count;
	for (size_t i = 0; i < count; i++)
		figures->phases[i].wall_ns = figures->elapsed_ns / (double)count;
	for (size_t i = 0; i < profile->series.count; i++) {
		const struct series *series = &profile->series.items[i];

		slots[i] = phase_slot(profile, series, figures->phases);
		if (text_equals(profile_string(profile, series->name), "target.idle-time"))
			figures->idle_ns += fmax(0, reader->totals[i].sum);
	}
	VECTOR_EACH(reading, &profile->readings) {
		if (slots[reading->series] && reading->value > 0 &&
		    lengths_ns[reading->execution] > 0)
			spread_over_phases(reading, lengths_ns[reading->execution], count,
					   slots[reading->series]);
	}
	figures->states_source = SOURCE_ESTIMATED;
}

/*
 * Looks at a busy program with many threads are so rare that one which meets a short wait for a
 * lock can fill a reading with it. So this compares the run without its highest reading.
 */
static double sure_lock_part(const struct reader *reader, double covered_ns)
{
	uint32_t series =
		series_find(reader->profile, "target.blocked-time", wait_reason_names[REASON_LOCK]);
	struct series_reading highest = {0};

	VECTOR_EACH(reading, &reader->profile->readings) {
		if (reading->series == series && reading->value > highest.value)
			highest = *reading;
	}

	double rest_ns = covered_ns - (double)highest.interval_ns;

	if (highest.value == 0 || rest_ns < covered_ns / 2)
		return 1;

	double rest_part = 1 - (double)highest.value / reader->totals[series].sum;

	return fmin(fmax(rest_part * covered_ns / rest_ns, 0), 1);
}

void triage_figures_gather(const struct profile *profile, struct triage_figures *figures)
{
	AUTO_FREE struct series_total *totals = series_totals(profile, NO_INDEX);
	AUTO_FREE double *lengths_ns = triage_execution_lengths(profile);
	const struct reader reader = {profile, totals};
	bool is_of_cgroup = json_get_text(json_object_get(profile->facts, "task"), "cgroup");

	*figures = (struct triage_figures){
		.is_of_cpus = profile_target(profile) == TARGET_SYSTEM && !is_of_cgroup,
		.is_of_cgroup = is_of_cgroup,
	};
	read_times(&reader, lengths_ns, figures);
	read_target(&reader, figures);
	read_machine(&reader, figures);
	read_phases(&reader, lengths_ns, figures);
	figures->sure_lock_part = sure_lock_part(&reader, figures->covered_ns);
	triage_figures_use_waits(profile, figures);
}
