#include "agent/analyses/counters/counted_thread.h"

#include "agent/meter/statistics_file.h"
#include "agent/process/process_stat.h"
#include "core/base/file.h"
#include "core/base/memory.h"

#define CROWDED_NOTE                                                                               \
	"Too few counters were free to count it for each thread too. Count fewer events, or "      \
	"attach once the threads are running."
#define FAMILY_NOTE                                                                                \
	"It includes any threads and processes that this one started, as open files or locked "    \
	"memory ran short."
#define SHARED_START_NOTE "It includes the first moments of the first thread that this one started."

struct counted_thread *counted_thread_create(const struct count_plan *plan, pid_t pid, pid_t tid)
{
	struct counted_thread *thread = NEW(struct counted_thread);

	thread->pid = pid;
	thread->tid = tid;
	bank_init(&thread->own, plan, plan->slots.count);
	return thread;
}

void counted_thread_destroy(struct counted_thread *thread)
{
	bank_deinit(&thread->own);
	free(thread);
}

static bool open_group(struct counted_thread *thread, const struct count_group *group,
		       enum bank_start start)
{
	const struct bank_place place = {{thread->tid, -1}, -1, .start = start};

	return bank_open_group(&thread->own, group, group->followed, place) == 0;
}

bool counted_thread_open_software(struct counted_thread *thread, enum bank_start start)
{
	return open_group(thread, &thread->own.plan->groups.items[SOFTWARE_GROUP], start);
}

/* Until now it was alone, so its family's counts are its own. */
static void take_family_start(struct counted_thread *thread, const struct count_group *group)
{
	for (size_t slot = group->first_slot; slot < group->first_slot + group->followed; slot++)
		thread->own.base[slot] =
			reading_since((struct reading){0}, bank_reading(thread->family, slot));
}

bool counted_thread_open_hardware(struct counted_thread *thread, enum bank_start start)
{
	bool is_whole = true;

	thread->has_shared_start = thread->family && start == BANK_STARTS_NOW;
	if (thread->has_shared_start)
		bank_read(thread->family);
	VECTOR_EACH(group, &thread->own.plan->groups) {
		if (group->lanes && thread->has_shared_start)
			take_family_start(thread, group);
		if (group->lanes && is_whole)
			is_whole = open_group(thread, group, start);
	}
	return is_whole;
}

static char *read_task_file(const struct counted_thread *thread, const char *name)
{
	AUTO_FREE char *path = text_format("/proc/%d/task/%d/%s", thread->pid, thread->tid, name);

	return file_read_setting(path);
}

/* What the kernel's books have for a software event, or 0. */
static int64_t booked(const struct counted_event *event, const struct process_stat *stat,
		      int64_t cpu_ns)
{
	int64_t minor_faults = stat->minor_faults - stat->children_minor_faults;
	int64_t major_faults = stat->major_faults - stat->children_major_faults;

	switch (counted_event_software_id(event)) {
	case PERF_COUNT_SW_TASK_CLOCK:
	case PERF_COUNT_SW_CPU_CLOCK:
		return cpu_ns;
	case PERF_COUNT_SW_PAGE_FAULTS:
		return minor_faults + major_faults;
	case PERF_COUNT_SW_PAGE_FAULTS_MIN:
		return minor_faults;
	case PERF_COUNT_SW_PAGE_FAULTS_MAJ:
		return major_faults;
	default:
		return 0;
	}
}

void counted_thread_catch_up(struct counted_thread *thread)
{
	const struct count_plan *plan = thread->own.plan;
	AUTO_FREE char *schedstat = read_task_file(thread, "schedstat");
	AUTO_FREE char *text = read_task_file(thread, "stat");
	struct process_stat stat;
	int64_t cpu_ns = 0;

	/* After the books, so that nothing is taken twice. */
	bank_read(&thread->own);
	if (!process_stat_parse(text, &stat))
		return;
	statistics_columns(schedstat, &cpu_ns, 1);
	for (size_t slot = 0; slot < plan->slots.count; slot++) {
		const struct counted_event *event = count_plan_event_of(plan, slot);
		double missed =
			(double)booked(event, &stat, cpu_ns) - thread->own.latest[slot].count;

		if (missed > 0 && named_event_range(&event->named, plan->range) != RANGE_KERNEL)
			thread->own.base[slot].count = -missed;
	}
}

static struct count doubted(struct count count, const char *note)
{
	if (count.source == SOURCE_MEASURED)
		return (struct count){SOURCE_ESTIMATED, count.value, count.coverage, note};
	return count;
}

struct count counted_thread_count(const struct counted_thread *thread, size_t slot)
{
	struct reading own = bank_reading(&thread->own, slot);
	bool is_hardware = thread->own.plan->slots.items[slot].group != SOFTWARE_GROUP;

	if (own.is_open && is_hardware && thread->has_shared_start)
		return doubted(reading_count(own), SHARED_START_NOTE);
	if (own.is_open)
		return reading_count(own);
	if (thread->family && !thread->is_followed)
		return doubted(reading_count(bank_reading(thread->family, slot)), FAMILY_NOTE);
	if (thread->family && !thread->has_offspring)
		return reading_count(bank_reading(thread->family, slot));

	const struct count_plan *plan = thread->own.plan;
	const struct count_group *group = &plan->groups.items[plan->slots.items[slot].group];

	if (slot >= group->first_slot + group->followed)
		return (struct count){SOURCE_UNAVAILABLE, .note = CROWDED_NOTE};
	return reading_count(own);
}
