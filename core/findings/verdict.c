#include "core/findings/verdict.h"

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/query/system/machine_use.h"

#define SHORTEST_RUN_NS (100.0 * NS_PER_MS)
#define SHORTEST_EXECUTION_NS (10.0 * NS_PER_MS)

/* Shares of the time. Waiting for locks is all waste, so less of it earns the verdict. */
#define WAITING_SHARE 0.55
#define LOCK_SHARE 0.35
#define IO_SHARE 0.35
#define STARVED_SHARE 0.30
#define RUNNING_SHARE 0.65
#define MEMORY_SHARE 0.25

/* Of the CPU time. */
#define KERNEL_SHARE 0.50

/* Fewer pages than this come back in any healthy run. */
#define FEWEST_PAGES 1000
#define SMALLEST_PAGE_BYTES 4096

/* A comparison with what was not measured is false, so each sign needs its figures. */
static enum memory_sign find_memory_sign(const struct verdict *verdict)
{
	const struct triage_figures *figures = &verdict->figures;
	const struct time_division *time = &verdict->time;
	double page_bytes = fmax(figures->machine.page_bytes, SMALLEST_PAGE_BYTES);
	bool reads_again = figures->refaults * page_bytes >= figures->read_bytes / 2 ||
			   (figures->major_faults >= FEWEST_PAGES &&
			    figures->refaults >= figures->major_faults);
	bool swaps = figures->machine.swap_in_bytes >= FEWEST_PAGES * SMALLEST_PAGE_BYTES &&
		     (figures->is_of_cpus || figures->swapped_bytes > 0);
	bool faults = figures->major_faults >= FEWEST_PAGES / 10.0;
	double stall_ns = MEMORY_SHARE * figures->elapsed_ns;

	if (figures->oom_kills > 0 && figures->was_killed)
		return MEMORY_KILLED;
	if (figures->limit_hits > 0 && figures->refaults >= FEWEST_PAGES && reads_again &&
	    (figures->read_bytes >= FEWEST_PAGES * SMALLEST_PAGE_BYTES || faults))
		return MEMORY_THRASHING;
	if (swaps && (faults || figures->is_of_cpus))
		return MEMORY_SWAPPING;
	if (figures->memory_stall_ns >= stall_ns ||
	    time->ns[PART_BLOCKED + REASON_MEMORY] >= MEMORY_SHARE * time->whole_ns ||
	    (figures->machine.memory_pressure_ns >= stall_ns && (faults || figures->is_of_cpus)))
		return MEMORY_STALLING;
	return MEMORY_FINE;
}

/* Paging shows as time in the kernel and on the disk. A sign without such a cost is harmless. */
static bool judge_memory(struct verdict *verdict)
{
	const struct time_division *time = &verdict->time;
	double paging_ns = time->ns[PART_KERNEL] + time->ns[PART_BLOCKED + REASON_DISK] +
			   time->ns[PART_BLOCKED + REASON_MEMORY];
	double own_ns = time->whole_ns * (1 - time_share(time, PART_CROWDED, PART_STOLEN)) -
			time->ns[PART_IDLE];

	verdict->memory = find_memory_sign(verdict);
	verdict->share = paging_ns / time->whole_ns;
	return verdict->memory != MEMORY_FINE && paging_ns >= MEMORY_SHARE * own_ns &&
	       verdict->share >= MEMORY_SHARE / 4;
}

static enum verdict_kind blame(struct verdict *verdict, enum verdict_kind kind, size_t first,
			       size_t last)
{
	verdict->cause = first;
	for (size_t part = first; part <= last; part++) {
		if (verdict->time.ns[part] > verdict->time.ns[verdict->cause])
			verdict->cause = part;
	}
	verdict->share = time_share(&verdict->time, first, last);
	return kind;
}

static enum verdict_kind judge_running(struct verdict *verdict)
{
	const struct triage_figures *figures = &verdict->figures;
	double kernel_share = figures->system_ns / (figures->user_ns + figures->system_ns);

	if (kernel_share >= KERNEL_SHARE) {
		verdict->share = kernel_share;
		return VERDICT_KERNEL_HEAVY;
	}
	return blame(verdict, VERDICT_CPU_BOUND, PART_USER, PART_KERNEL);
}

/* With a fast device, the kernel's work to issue requests can match the wait for them. */
static bool is_all_in_io(const struct time_division *time, double own)
{
	double io =
		(time->ns[PART_BLOCKED + REASON_DISK] + time->ns[PART_BLOCKED + REASON_NETWORK]) /
		time->whole_ns;

	return io >= IO_SHARE * own && time_share(time, PART_USER, PART_USER) <= io / 3;
}

/* Shares are of the time in which it was not starved, so that a little noise changes nothing. */
static enum verdict_kind judge_program(struct verdict *verdict)
{
	const struct time_division *time = &verdict->time;
	size_t lock = PART_BLOCKED + REASON_LOCK;
	double starved = time_share(time, PART_CROWDED, PART_STOLEN);
	double blocked = time_share(time, PART_BLOCKED, PART_IDLE - 1);
	double locked = time_share(time, lock, lock);
	double own = 1 - starved;

	if (starved >= fmax(STARVED_SHARE, blocked))
		return blame(verdict, VERDICT_CPU_STARVED, PART_CROWDED, PART_STOLEN);
	if (blocked >= WAITING_SHARE * own || is_all_in_io(time, own))
		return blame(verdict, VERDICT_WAIT_BOUND, PART_BLOCKED, PART_IDLE - 1);
	if (locked >= LOCK_SHARE * own &&
	    locked * verdict->figures.sure_lock_part >= SURE_PART * LOCK_SHARE * own)
		return blame(verdict, VERDICT_WAIT_BOUND, lock, lock);
	if (starved >= STARVED_SHARE)
		return blame(verdict, VERDICT_CPU_STARVED, PART_CROWDED, PART_STOLEN);
	if (time_share(time, PART_USER, PART_KERNEL) >= RUNNING_SHARE * own)
		return judge_running(verdict);
	verdict->share = NAN;
	return VERDICT_MIXED;
}

static enum verdict_kind judge_cpus(struct verdict *verdict)
{
	const struct triage_figures *figures = &verdict->figures;
	const struct time_division *time = &verdict->time;
	size_t disk = PART_BLOCKED + REASON_DISK;
	double running = time_share(time, PART_USER, PART_KERNEL);
	double starved = time_share(time, PART_CROWDED, PART_STOLEN);
	double running_cpus = running * time->whole_ns / figures->elapsed_ns;
	double starved_cpus = starved * time->whole_ns / figures->elapsed_ns;
	double disk_cpus = time->ns[disk] / figures->elapsed_ns;

	if (starved >= STARVED_SHARE * (running + starved) && starved_cpus >= STARVED_SHARE)
		return blame(verdict, VERDICT_CPU_STARVED, PART_CROWDED, PART_STOLEN);
	if (running >= RUNNING_SHARE)
		return judge_running(verdict);
	if (disk_cpus >= fmax(running_cpus, STARVED_SHARE))
		return blame(verdict, VERDICT_WAIT_BOUND, disk, disk);
	verdict->share = running;
	return VERDICT_IDLE;
}

static bool runs_goroutines(const struct profile *profile)
{
	VECTOR_EACH(function, &profile->functions) {
		if (text_starts_with(profile_string(profile, function->name), "runtime.goexit"))
			return true;
	}
	return false;
}

/* About one CPU is busy, yet no thread is. */
static bool threads_take_turns(const struct triage_figures *figures, const struct profile *profile)
{
	double cpu_ns = figures->user_ns + figures->system_ns;

	return figures->cpus >= 2 && figures->idle_ns >= figures->elapsed_ns &&
	       cpu_ns < 1.25 * figures->elapsed_ns &&
	       triage_worker_duty(profile, figures) * figures->elapsed_ns < 0.6 * cpu_ns;
}

static enum turns find_turns(const struct triage_figures *figures, const struct profile *profile)
{
	if (!threads_take_turns(figures, profile))
		return TURNS_NONE;
	if (runs_goroutines(profile))
		return TURNS_OF_GOROUTINES;
	return figures->states_source == SOURCE_ESTIMATED ? TURNS_UNEXPLAINED : TURNS_NONE;
}

static enum verdict_kind judge(struct verdict *verdict, const struct profile *profile)
{
	const struct triage_figures *figures = &verdict->figures;
	bool is_short =
		figures->elapsed_ns <
		fmax(SHORTEST_RUN_NS, SHORTEST_EXECUTION_NS * (double)profile->executions.count);
	bool has_data = figures->elapsed_ns > 0 && figures->covered_ns >= figures->elapsed_ns / 2 &&
			!isnan(figures->user_ns + figures->system_ns);

	if (has_data) {
		time_divide(profile, figures, &verdict->time);
		if (judge_memory(verdict) && !is_short)
			return VERDICT_MEMORY_SHORT;
	}
	verdict->share = NAN;
	if (figures->oom_kills > 0 && figures->was_killed) {
		verdict->memory = MEMORY_KILLED;
		return VERDICT_MEMORY_SHORT;
	}
	if (is_short && (profile->series.count || figures->is_unfinished))
		return VERDICT_TOO_SHORT;
	if (!has_data)
		return VERDICT_NO_DATA;
	return verdict->figures.is_of_cpus ? judge_cpus(verdict) : judge_program(verdict);
}

struct verdict *verdict_reach(const struct profile *profile)
{
	if (profile_is_system(profile))
		return NULL;

	struct verdict *verdict = NEW(struct verdict);

	triage_figures_gather(profile, &verdict->figures);
	verdict->kind = judge(verdict, profile);
	if (verdict->kind == VERDICT_CPU_BOUND)
		verdict->turns = find_turns(&verdict->figures, profile);
	return verdict;
}
