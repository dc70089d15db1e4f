#include "agent/recorder/accounting.h"

#include <inttypes.h>
#include <math.h>
#include <sys/resource.h>

#include "agent/analyses/wait/wait_samples.h"
#include "agent/recorder/event_accounting.h"
#include "core/base/clock.h"
#include "core/profile/problem.h"
#include "core/profile/waiting.h"

#define NO_PMU_NOTE "This machine offers no hardware counters, as is usual in a virtual machine."
#define USER_ONLY_NOTE "User mode only: this account may not count in the kernel."

/* Gaps below either are within what sampling and the kernel's tick-based split can tell. */
#define NOTABLE_SHARE 0.1
#define NOTABLE_NS (100.0 * NS_PER_MS)
#define NOTABLE_PERIODS 10

#define NOTABLE_STEAL_SHARE 0.1

uint32_t accounting_sampled_metric(const struct sampling_plan *plan)
{
	if (plan->waits.is_wanted)
		return WAIT_RUN_CPU_TIME;
	return plan->samples_cycles ? 1 : (uint32_t)plan->events.clock_place;
}

static double event_clock_ns(const struct accounting *accounting)
{
	return (double)accounting->report.totals[EVENT_TASK_CLOCK].count;
}

/* The CPU time by the scheduler's own books, which know nothing of perf events. */
static double accounted_ns(const struct accounting *accounting)
{
	const struct execution *execution = &accounting->report.execution;

	if (execution->user_ns < 0)
		return event_clock_ns(accounting);
	return (double)(execution->user_ns + execution->system_ns);
}

/* The CPU time that the events were counting for. Their clock on a whole CPU runs while it idles.
 */
static double task_clock_ns(const struct accounting *accounting)
{
	return accounting->plan->target == TARGET_SYSTEM ? accounted_ns(accounting)
							 : event_clock_ns(accounting);
}

/* The share of the CPU time that was in the sampled modes. */
static double share_in_range(const struct accounting *accounting)
{
	const struct execution *execution = &accounting->report.execution;
	double both_ns = (double)(execution->user_ns + execution->system_ns);
	enum sampling_range range = accounting->plan->range;

	if (range == RANGE_ALL || both_ns <= 0)
		return 1;
	return (double)(range == RANGE_USER ? execution->user_ns : execution->system_ns) / both_ns;
}

/* By all counted cycles, so that time which no sample caught is not spread over the rest. */
static double ns_per_weight(const struct accounting *accounting)
{
	uint64_t cycles = accounting->report.totals[EVENT_SAMPLES].count;

	if (!accounting->plan->samples_cycles)
		return 1;
	return cycles ? task_clock_ns(accounting) * share_in_range(accounting) / (double)cycles : 0;
}

static double sampled_ns(const struct accounting *accounting)
{
	return (double)accounting->sampled_weight * ns_per_weight(accounting);
}

static void write_metrics(const struct accounting *accounting, struct profile *profile)
{
	bool has_cycles = accounting->plan->samples_cycles;
	uint32_t base = accounting_sampled_metric(accounting->plan);
	const struct sampled_events *events = &accounting->plan->events;

	profile->metrics.count = 0;
	if (accounting->plan->waits.is_wanted)
		wait_metrics_add(profile);
	event_accounting_add_metrics(accounting, 0, events->clock_place, profile);
	VECTOR_PUSH(&profile->metrics,
		    (struct metric){
			    .name = profile_intern(profile, "cpu-time"),
			    .unit = profile_intern(profile, "ns"),
			    .base = base,
			    .source = has_cycles ? SOURCE_ESTIMATED : SOURCE_MEASURED,
			    .scale = ns_per_weight(accounting),
		    });
	if (has_cycles)
		VECTOR_PUSH(&profile->metrics, (struct metric){
						       .name = profile_intern(profile, "cycles"),
						       .unit = profile_intern(profile, "count"),
						       .base = base,
						       .scale = 1,
					       });
	event_accounting_add_metrics(accounting, events->clock_place, events->count, profile);
}

/* To the latest execution. */
static void add_counter(struct profile *profile, const char *name, const char *unit,
			enum value_source source, double value, const char *note)
{
	VECTOR_PUSH(&profile->counters,
		    (struct counter){
			    .execution = (uint32_t)profile->executions.count - 1,
			    .name = profile_intern(profile, name),
			    .unit = profile_intern(profile, unit),
			    .source = source,
			    .note = profile_intern(profile, note),
			    .value = llround(value),
		    });
}

static void add_hardware_counter(const struct accounting *accounting, struct profile *profile,
				 const char *name, enum event_role role)
{
	const struct perf_abilities *abilities = &accounting->plan->abilities;
	const struct event_total *total = &accounting->report.totals[role];
	const char *scope = abilities->can_sample_kernel ? "" : USER_ONLY_NOTE;

	if (sampled_events_need_counters(&accounting->plan->events)) {
		add_counter(profile, name, "count", SOURCE_UNAVAILABLE, 0,
			    "The hardware counters were left to the sampled events.");
		return;
	}
	if (total->running_ns == 0) {
		add_counter(profile, name, "count", SOURCE_UNAVAILABLE, 0,
			    abilities->has_cycles ? NO_COUNTER_NOTE : NO_PMU_NOTE);
		return;
	}

	double share = (double)total->running_ns / event_clock_ns(accounting);

	if (share >= MULTIPLEXED_BELOW) {
		add_counter(profile, name, "count", SOURCE_MEASURED, (double)total->count, scope);
		return;
	}

	AUTO_FREE char *note = text_format(SCALED_NOTE_FORMAT "%s", 100 * share, scope);

	add_counter(profile, name, "count", SOURCE_ESTIMATED, (double)total->count / share, note);
}

static void write_counters(const struct accounting *accounting, struct profile *profile)
{
	bool has_clock = accounting->report.totals[EVENT_TASK_CLOCK].is_open;

	while (profile->counters.count &&
	       VECTOR_LAST(&profile->counters).execution == accounting->report.index)
		profile->counters.count--;
	add_counter(profile, "task-clock", "ns", has_clock ? SOURCE_MEASURED : SOURCE_UNAVAILABLE,
		    task_clock_ns(accounting), has_clock ? NULL : "The kernel refused the event.");
	add_hardware_counter(accounting, profile, "cycles", EVENT_CYCLES);
	add_hardware_counter(accounting, profile, "instructions", EVENT_INSTRUCTIONS);
}

static int64_t add_known(int64_t left_ns, int64_t right_ns)
{
	return left_ns < 0 || right_ns < 0 ? -1 : left_ns + right_ns;
}

void accounting_add_report(struct accounting *accounting, const struct execution_report *report,
			   struct profile *profile)
{
	const struct execution_report *earlier = &accounting->earlier;
	struct execution_report *sum = &accounting->report;

	if (report->index != sum->index)
		accounting->earlier = *sum;
	*sum = *report;
	sum->execution.user_ns = add_known(sum->execution.user_ns, earlier->execution.user_ns);
	sum->execution.system_ns =
		add_known(sum->execution.system_ns, earlier->execution.system_ns);
	sum->steal_ns += earlier->steal_ns;
	sum->machine_busy_ns += earlier->machine_busy_ns;
	event_totals_add(sum->totals, earlier->totals, 1);

	VECTOR_RESIZE(&profile->executions, report->index + 1);
	VECTOR_LAST(&profile->executions) = report->execution;
	/* One that never began would make the others' counters read as unavailable. */
	if (report->index == 0 || report->totals[EVENT_TASK_CLOCK].count)
		write_counters(&(struct accounting){accounting->plan, *report}, profile);
}

/* The kernel's count is whole. Its records of loss can themselves go missing. */
static uint64_t lost_count(const struct accounting *accounting, enum event_role role,
			   uint64_t by_records)
{
	uint64_t counted = accounting->report.totals[role].lost;

	return counted > by_records ? counted : by_records;
}

static uint64_t lost_samples(const struct accounting *accounting)
{
	return lost_count(accounting, EVENT_SAMPLES, accounting->tally.lost_samples);
}

static void warn_of_loss(const struct accounting *accounting, json_t *warnings)
{
	uint64_t lost = lost_samples(accounting);
	uint64_t changes = lost_count(accounting, EVENT_CHANGES, accounting->tally.lost_changes);
	bool was_full = accounting->tally.lost_samples;

	/* Some kernels also count samples that they drop for reasons of their own. */
	if (lost)
		problem_add(warnings, "lost-samples",
			    was_full ? "Lower the frequency, use frame pointers, or record as "
				       "root, which "
				       "gets larger buffers and a higher priority."
				     : "Lower the frequency.",
			    "%" PRIu64
			    " samples (%.2g%%) were lost %s, so times read that much too low",
			    lost, 100.0 * (double)lost / (double)(lost + accounting->sample_count),
			    was_full ? "because the buffers were full" : "in the kernel");
	if (changes)
		problem_add(warnings, "lost-mappings", "Record as root, which gets larger buffers.",
			    "%" PRIu64 " notices of new processes or mappings were lost, so some "
			    "samples may be unnamed or misnamed",
			    changes);
	if (accounting->tally.throttles)
		problem_add(warnings, "throttled",
			    "Lower the frequency, or raise kernel.perf_event_max_sample_rate.",
			    "The kernel paused sampling %" PRIu64 " times because the rate was too "
			    "high, so times read too low",
			    accounting->tally.throttles);
}

static bool is_notable(const struct accounting *accounting, double part_ns, double whole_ns)
{
	double period_ns = (double)NS_PER_S / (double)accounting->plan->frequency_hz;

	return part_ns > NOTABLE_SHARE * whole_ns && part_ns > NOTABLE_NS &&
	       part_ns > NOTABLE_PERIODS * period_ns;
}

static void warn_of_hidden_kernel_time(const struct accounting *accounting, json_t *warnings)
{
	double share = 1 - share_in_range(accounting);
	double hidden_ns = share * accounted_ns(accounting);

	if (accounting->plan->range == RANGE_USER &&
	    is_notable(accounting, hidden_ns, accounted_ns(accounting)))
		problem_add(warnings, "kernel-time-hidden",
			    accounting->plan->abilities.can_sample_kernel
				    ? "Sample user and kernel mode to see it."
				    : "Run `" ALLOW_KERNEL_SAMPLES_COMMAND
				      "`, and sample both modes.",
			    "%.2f s (%.0f%% of the CPU time) was spent in the kernel, and is %s",
			    hidden_ns / NS_PER_S, 100 * share,
			    accounting->plan->waits.is_wanted ? "under " UNSAMPLED_CPU_NAME
							      : "in no function's time");
}

static void warn_of_undersampling(const struct accounting *accounting, json_t *warnings)
{
	double expected_ns = accounted_ns(accounting) * share_in_range(accounting);
	bool is_explained = lost_samples(accounting) || accounting->tally.throttles;

	if (is_explained ||
	    !is_notable(accounting, expected_ns - sampled_ns(accounting), expected_ns))
		return;
	problem_add(
		warnings, "undersampled",
		accounting->plan->target == TARGET_SYSTEM
			? "The timer does not sample interrupts on an idle CPU; see /proc/softirqs."
			: "Raise the frequency, or sample the whole system: a process or thread "
			  "that ends within one period is never sampled, nor is a setuid one.",
		"The samples cover %.2f s of the %.2f s of CPU time that the kernel counted",
		sampled_ns(accounting) / NS_PER_S, expected_ns / NS_PER_S);
}

static double steal_share(const struct execution_report *report)
{
	double wanted_ns = (double)(report->steal_ns + report->machine_busy_ns);

	return wanted_ns > 0 ? (double)report->steal_ns / wanted_ns : NAN;
}

static void warn_of_steal(const struct execution_report *report, json_t *warnings)
{
	if ((double)report->steal_ns > NOTABLE_NS && steal_share(report) > NOTABLE_STEAL_SHARE)
		problem_add(
			warnings, "steal",
			"Record again when the host is quieter, or on dedicated CPUs, before you "
			"compare times.",
			"The hypervisor withheld %.0f%% of the CPU time that this machine wanted, "
			"so times are stretched and noisy",
			100 * steal_share(report));
}

/* The kernel splits CPU time between the modes by its tick, which is coarser than the samples. */
static double accounted_in_range_ns(const struct accounting *accounting)
{
	double whole_ns = accounted_ns(accounting);

	return fmax(whole_ns * share_in_range(accounting), fmin(sampled_ns(accounting), whole_ns));
}

static json_t *quality_fact(const struct accounting *accounting)
{
	const struct execution_report *report = &accounting->report;
	json_t *quality = json_object();
	struct rusage usage = {0};

	getrusage(RUSAGE_SELF, &usage);
	json_set_integer(quality, "lost_samples",
			 (int64_t)(lost_samples(accounting) +
				   event_accounting_lost_samples(accounting) +
				   wait_quality_lost(&accounting->waits, report)));
	json_set_integer(quality, "throttles", (int64_t)accounting->tally.throttles);
	json_set_integer(quality, "recorder_cpu_ns",
			 report->supervisor_cpu_ns + clock_read_ns(CLOCK_PROCESS_CPUTIME_ID));
	json_set_integer(quality, "recorder_peak_bytes", usage.ru_maxrss * 1024);
	if (accounting->plan->waits.is_wanted)
		json_object_set_new(quality, "waits",
				    wait_quality_fact(&accounting->waits, report));
	if (accounting->plan->events.count)
		json_object_set_new(quality, "events", event_accounting_fact(accounting));
	if (report->execution.ending == ENDING_NONE)
		return quality;
	json_set_quantity(quality, "sampled_ns", round(sampled_ns(accounting)));
	json_set_quantity(quality, "accounted_ns", round(accounted_in_range_ns(accounting)));
	json_set_quantity(quality, "steal_share", steal_share(report));
	return quality;
}

void accounting_write(const struct accounting *accounting, struct profile *profile,
		      json_t *warnings)
{
	write_metrics(accounting, profile);
	json_object_set_new(profile->facts, "quality", quality_fact(accounting));
	if (accounting->plan->waits.is_wanted)
		wait_quality_warn(&accounting->waits, accounting->plan, &accounting->report,
				  warnings);
	warn_of_loss(accounting, warnings);
	/* While it runs, the counts and the samples are not of the same moment. */
	if (accounting->report.execution.ending == ENDING_NONE)
		return;
	warn_of_hidden_kernel_time(accounting, warnings);
	/* A wait analysis measures that time too, and shows it under a marker. */
	if (!accounting->plan->waits.is_wanted)
		warn_of_undersampling(accounting, warnings);
	event_accounting_warn(accounting, warnings);
	warn_of_steal(&accounting->report, warnings);
}
