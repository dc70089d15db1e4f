#include "agent/analyses/counters/trial.h"

#include <errno.h>
#include <sched.h>

#include "agent/analyses/counters/bank.h"
#include "core/base/clock.h"

/* Groups take turns at every tick, which is at most 10 ms long. */
#define PATIENCE_NS (12 * NS_PER_MS)

enum {
	SPIN_COUNT = 2000,
	AFFINITY_PARTS = NUMBER_LIST_LIMIT / CPU_SETSIZE
};

struct trial {
	int code; /* why it did not open, or 0 */
	bool is_unscheduled;
	bool is_silent; /* its first event had a counter, and counted nothing */
};

struct affinity {
	cpu_set_t parts[AFFINITY_PARTS];
};

static bool move_to(const struct pmu *lane)
{
	struct affinity wanted = {0};

	VECTOR_EACH(cpu, &lane->cpus)
		CPU_SET_S(*cpu, sizeof(wanted), wanted.parts);
	return sched_setaffinity(0, sizeof(wanted), wanted.parts) == 0;
}

static struct reading spin_until_counted(struct bank *bank)
{
	int64_t deadline_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) + PATIENCE_NS;

	/* The last round is all within a turn, even if the one before only saw that begin. */
	for (bool is_last = false; !is_last;) {
		is_last = bank->latest[0].running_ns > 0 ||
			  clock_read_ns(CLOCK_THREAD_CPUTIME_ID) > deadline_ns;
		for (volatile int spin = 0; spin < SPIN_COUNT; spin++)
			continue;
		bank_read(bank);
	}
	return bank->latest[0];
}

static struct trial try_on_lane(const struct count_plan *plan, const struct count_group *group,
				size_t lane)
{
	const struct bank_place self = {{0, -1}, -1, .start = BANK_STARTS_NOW};
	const struct count_group tried = {group->events, group->lanes};
	bool is_hybrid = plan->lanes.count > 1;
	AUTO(bank) struct bank bank;
	struct affinity before = {0};

	bank_init(&bank, plan, group->events.count);

	int code = bank_open_lane(&bank, &tried, tried.events.count, lane, self);

	/* Where this process may not run, it has to take the kernel's word. */
	if (code || (is_hybrid && (sched_getaffinity(0, sizeof(before), before.parts) != 0 ||
				   !move_to(plan->lanes.items[lane]))))
		return (struct trial){code};

	struct reading reading = spin_until_counted(&bank);

	if (is_hybrid)
		sched_setaffinity(0, sizeof(before), before.parts);
	return (struct trial){0, reading.running_ns == 0, reading.running_ns && !reading.count};
}

static bool group_fits(const struct count_group *group, void *context)
{
	const struct count_plan *plan = context;

	for (size_t lane = 0; lane < plan->lanes.count; lane++) {
		if (!(group->lanes & 1U << lane))
			continue;

		struct trial trial = try_on_lane(plan, group, lane);

		if (trial.code || trial.is_unscheduled)
			return false;
	}
	return true;
}

struct group_judge trial_judge(struct count_plan *plan)
{
	return (struct group_judge){group_fits, plan};
}

/* No loop runs without these. */
static bool always_happens(const struct counted_event *event)
{
	static const char *const names[] = {"cycles", "instructions", "branches", "L1-dcache-loads",
					    "L1-dcache-stores"};

	return text_index(event->name, names, ARRAY_LENGTH(names)) >= 0;
}

/* Intel's "any" adds what the core's other thread does, which may be anybody's. */
static bool counts_other_threads(const struct event_encoding *encoding)
{
	struct perf_event_attr any = {0};
	AUTO(error) struct error *error =
		pmu_encode(encoding->pmu, "any=1", &any, &(struct pmu_unit){0});

	return !error && encoding->attr.type == encoding->pmu->type &&
	       (encoding->attr.config & any.config);
}

static struct error *try_encoding(const struct count_plan *plan, uint32_t index, size_t lane)
{
	const struct counted_event *event = &plan->events.items[index];
	const struct event_encoding *encoding = counted_event_on(event, plan->lanes.items[lane]);

	if (!encoding || !pmu_may_have(encoding->pmu, &encoding->attr))
		return named_event_open_error(&event->named, ENOENT);
	if (!plan->sees_others && counts_other_threads(encoding))
		return error_create(ERROR_FORBIDDEN, "An admin can count it.",
				    "The event %s takes in other processes", event->name);

	struct trial trial =
		try_on_lane(plan, &(struct count_group){{&index, 1}, 1U << lane}, lane);

	if (trial.code)
		return named_event_open_error(&event->named, trial.code);
	if (trial.is_silent && always_happens(event))
		return error_create(ERROR_UNSUPPORTED,
				    "In a virtual machine, its host decides which events count.",
				    "This machine's PMU accepts %s, and never counts it",
				    event->name);
	return NULL;
}

static struct error *try_on_cores(const struct count_plan *plan, uint32_t index, uint32_t *lanes)
{
	AUTO(error) struct error *lack = NULL;

	for (size_t lane = 0; lane < plan->lanes.count; lane++) {
		struct error *error = try_encoding(plan, index, lane);

		if (!error) {
			*lanes |= 1U << lane;
			continue;
		}
		error_destroy(lack);
		lack = error;
	}
	return *lanes ? NULL : TAKE(lack);
}

struct error *trial_of_event(const struct count_plan *plan, uint32_t index, uint32_t *lanes)
{
	const struct counted_event *event = &plan->events.items[index];

	if (named_event_is_hardware(&event->named))
		return try_on_cores(plan, index, lanes);
	if (counted_event_is_of_machine(event) && !plan->is_of_whole_cpus)
		return error_create(ERROR_UNSUPPORTED, "Count it for the whole system.",
				    "The event %s belongs to the machine, and to no program",
				    event->name);
	return named_event_probe(&event->named, plan->range);
}
