/* The figures behind a verdict, as sentences. */
#include "core/base/clock.h"
#include "core/findings/verdict.h"
#include "core/query/units.h"

/* A part that is smaller is not worth a sentence. */
#define NOTABLE_SHARE 0.10

struct witness {
	const struct triage_figures *figures;
	const struct time_division *time;
	struct finding *finding;
	struct text_list texts; /* keeps the formatted values until the sentences are made */
};

static const char *kept(struct witness *witness, char *text)
{
	text_list_adopt(&witness->texts, text);
	return text;
}

static const char *as_time(struct witness *witness, double ns)
{
	return kept(witness, ns == 0 ? text_copy("0 s") : units_format(ns, "ns"));
}

static const char *as_bytes(struct witness *witness, double bytes)
{
	return kept(witness, bytes == 0 ? text_copy("0 B") : units_format(bytes, "bytes"));
}

static const char *as_count(struct witness *witness, double count)
{
	return kept(witness, units_format(round(count), "count"));
}

static const char *as_share(struct witness *witness, double part, double whole)
{
	return kept(witness, units_format_share(fmin(1, part / whole)));
}

static bool is_notable(const struct witness *witness, size_t part)
{
	return time_share(witness->time, part, part) >= NOTABLE_SHARE;
}

static void tell_cpu_use(struct witness *witness)
{
	const struct triage_figures *figures = witness->figures;
	double busy_cpus = (figures->user_ns + figures->system_ns) / figures->elapsed_ns;
	/* The time of CPUs comes in ticks, of which a run can catch one too many. */
	double most_cpus = figures->is_of_cpus ? figures->cpus : INFINITY;
	const char *allowed =
		figures->cpus >= 1 ? kept(witness, text_format(" of %.0f", figures->cpus)) : "";

	finding_add_evidence(
		witness->finding, "%s user and %s kernel time in %s: %.2f%s CPU%s busy.",
		as_time(witness, figures->user_ns), as_time(witness, figures->system_ns),
		as_time(witness, figures->elapsed_ns), fmin(busy_cpus, most_cpus), allowed,
		figures->cpus == 1 ? "" : "s");
}

static void tell_kernel_work(struct witness *witness)
{
	const struct triage_figures *figures = witness->figures;
	double seconds = figures->elapsed_ns / NS_PER_S;

	if (!isnan(figures->calls + figures->faults + figures->switches))
		finding_add_evidence(witness->finding,
				     "Each second: reads and writes %s, page faults %s, waits %s.",
				     as_count(witness, figures->calls / seconds),
				     as_count(witness, figures->faults / seconds),
				     as_count(witness, figures->switches / seconds));
	if (figures->states_source == SOURCE_MEASURED && figures->switches / seconds > 10000)
		finding_add_evidence(witness->finding,
				     "Recording so many waits adds kernel time of its own.");
}

static void tell_waits(struct witness *witness)
{
	const struct triage_figures *figures = witness->figures;
	double lock_ns = time_blocked_ns(figures, REASON_LOCK);

	if (witness->time->stalled_ns >= NOTABLE_SHARE * figures->elapsed_ns)
		finding_add_evidence(
			witness->finding, "For %s, no thread ran or was ready to.%s",
			as_time(witness, witness->time->stalled_ns),
			figures->switches > 1
				? kept(witness, text_format(" Threads blocked %s times.",
							    as_count(witness, figures->switches)))
				: "");
	if (is_notable(witness, PART_BLOCKED + REASON_LOCK) && lock_ns > 0)
		finding_add_evidence(witness->finding,
				     "On average %.1f threads waited for a lock while %.1f ran, "
				     "and the time is divided among them all.",
				     lock_ns / figures->elapsed_ns,
				     (figures->user_ns + figures->system_ns) / figures->elapsed_ns);
	if (is_notable(witness, PART_BLOCKED + REASON_DISK) &&
	    figures->read_bytes + figures->write_bytes > 0)
		finding_add_evidence(witness->finding, "It read %s from storage and wrote %s.",
				     as_bytes(witness, figures->read_bytes),
				     as_bytes(witness, figures->write_bytes));
	if (is_notable(witness, PART_BLOCKED + REASON_DISK) && figures->machine.io_pressure_ns > 0)
		finding_add_evidence(
			witness->finding, "Some task on the machine waited for I/O %s of the time.",
			as_share(witness, figures->machine.io_pressure_ns, figures->elapsed_ns));
}

static void tell_starving(struct witness *witness)
{
	const struct triage_figures *figures = witness->figures;
	const struct time_division *time = witness->time;

	if (is_notable(witness, PART_CROWDED))
		finding_add_evidence(
			witness->finding, "Threads waited %s for a CPU%s.",
			as_time(witness, figures->queue_ns),
			time->others_ns > 0
				? kept(witness, text_format(", while other programs kept %.2f busy",
							    time->others_ns / figures->elapsed_ns))
				: "");
	if (is_notable(witness, PART_CROWDED) && figures->machine.recorder_ns > time->others_ns)
		finding_add_evidence(witness->finding, "Perfboard itself used %s of CPU time.",
				     as_time(witness, figures->machine.recorder_ns));
	if (is_notable(witness, PART_THROTTLED))
		finding_add_evidence(witness->finding, "Its cgroup was throttled for %s%s.",
				     as_time(witness, figures->throttled_ns),
				     figures->quota_cpus > 0
					     ? kept(witness, text_format(", at a quota of %g CPUs",
									 figures->quota_cpus))
					     : "");
	if (is_notable(witness, PART_STOLEN))
		finding_add_evidence(witness->finding, "The hypervisor took %s from this machine.",
				     as_time(witness, figures->machine.steal_ns));
}

static void tell_memory(struct witness *witness)
{
	const struct triage_figures *figures = witness->figures;
	double stall_ns = isnan(figures->memory_stall_ns) ? figures->machine.memory_pressure_ns
							  : figures->memory_stall_ns;

	if (figures->limit_hits > 0 && figures->memory_limit_bytes > 0)
		finding_add_evidence(witness->finding,
				     "Its cgroup may use %s, and hit that limit %s.",
				     as_bytes(witness, figures->memory_limit_bytes),
				     kept(witness, finding_format_times(figures->limit_hits)));
	if (figures->refaults > 0 && figures->major_faults >= 0)
		finding_add_evidence(witness->finding,
				     "%s evicted pages were needed again, with %s major faults.",
				     as_count(witness, figures->refaults),
				     as_count(witness, figures->major_faults));
	if (figures->machine.swap_in_bytes > 0)
		finding_add_evidence(witness->finding, "The machine read %s back from swap.",
				     as_bytes(witness, figures->machine.swap_in_bytes));
	if (stall_ns >= NOTABLE_SHARE * figures->elapsed_ns)
		finding_add_evidence(witness->finding,
				     "Some task of the %s waited for memory %s of the time.",
				     isnan(figures->memory_stall_ns) ? "machine" : "cgroup",
				     as_share(witness, stall_ns, figures->elapsed_ns));
}

/* Time that other tools would show as waiting, and why it is not in the bar. */
static void tell_harmless_waits(struct witness *witness)
{
	const struct triage_figures *figures = witness->figures;
	double aside_ns = figures->idle_ns - witness->time->stalled_ns;

	for (size_t reason = 0; reason < REASON_COUNT; reason++)
		aside_ns += time_blocked_ns(figures, reason);
	if (witness->time->own_queue_ns >= 0.5 * figures->elapsed_ns &&
	    figures->threads > figures->cpus)
		finding_add_evidence(witness->finding,
				     "It has more busy threads than CPUs: they waited %s for each "
				     "other, which does not count.",
				     as_time(witness, witness->time->own_queue_ns));
	else if (aside_ns >= 0.5 * figures->elapsed_ns)
		finding_add_evidence(witness->finding,
				     "Other threads waited %s while the work went on, which does "
				     "not count.",
				     as_time(witness, aside_ns));
}

void verdict_add_evidence(const struct verdict *verdict, struct finding *finding)
{
	struct witness witness = {&verdict->figures, &verdict->time, finding};

	tell_cpu_use(&witness);
	if (verdict->kind == VERDICT_KERNEL_HEAVY)
		tell_kernel_work(&witness);
	if (verdict->kind == VERDICT_MEMORY_SHORT)
		tell_memory(&witness);
	if (verdict->kind != VERDICT_TOO_SHORT && verdict->kind != VERDICT_MEMORY_SHORT) {
		tell_waits(&witness);
		tell_starving(&witness);
	}
	if (verdict->turns == TURNS_UNEXPLAINED)
		finding_add_evidence(finding,
				     "Its threads take turns on one CPU. A runtime's own lock, as "
				     "in Java or Python, looks like idling here.");
	else if (verdict->turns == TURNS_OF_GOROUTINES)
		finding_add_evidence(
			finding, "Its threads take turns on one CPU. A goroutine that waits for "
				 "a mutex blocks no thread: only Go's mutex profile shows it.");
	else if (verdict->kind == VERDICT_CPU_BOUND)
		tell_harmless_waits(&witness);
	if (verdict->figures.oom_kills > 0 && verdict->memory != MEMORY_KILLED)
		finding_add_evidence(finding,
				     "A process in its cgroup was killed for lack of memory.");
	if (verdict->figures.is_unfinished)
		finding_add_evidence(finding, "The recording had not ended, so this is of a part.");
	text_list_deinit(&witness.texts);
}
