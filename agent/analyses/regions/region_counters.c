#include "agent/analyses/regions/region_counters.h"

#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>

enum {
	READING_LIMIT = 1000000,
	/* The recorder needs the rest of its descriptors for binaries. */
	DESCRIPTOR_DIVISOR = 2
};

void reading_append(struct reading *sum, struct reading part)
{
	sum->is_open |= part.is_open;
	sum->count += part.count;
	sum->enabled_ns += part.enabled_ns;
	sum->running_ns += part.running_ns;
	sum->elsewhere_ns += part.elsewhere_ns;
}

static bool has_descriptors(const struct region_counters *all)
{
	struct rlimit limit = {0};

	getrlimit(RLIMIT_NOFILE, &limit);
	return all->descriptors + region_counters_slots(all) < limit.rlim_cur / DESCRIPTOR_DIVISOR;
}

static void note_refusal(struct region_counters *all, size_t first, size_t count, int code)
{
	for (size_t slot = first; code && code != ESRCH && slot < first + count; slot++)
		all->refusals.items[slot] = code;
}

static void open_task_events(struct bank *bank, struct region_counters *all,
			     struct bank_place place)
{
	const struct count_plan *plan = all->events.task;

	bank_init(bank, plan, plan->slots.count);
	for (size_t slot = 0; slot < plan->slots.count; slot++) {
		const struct counted_event *event = count_plan_event_of(plan, slot);

		if (plan->slots.items[slot].group == SOFTWARE_GROUP &&
		    region_event_needs_counter(event))
			note_refusal(
				all, slot, 1,
				bank_open_alone(bank, slot, event->named.encodings.items, place));
	}
	bank->plan = &all->events.user_mode;
	VECTOR_EACH(group, &plan->groups) {
		if (group->lanes)
			note_refusal(all, group->first_slot, group->events.count,
				     bank_open_group(bank, group, group->events.count, place));
	}
}

static size_t count_descriptors(const struct thread_counters *own)
{
	return own->task.counters.count + own->stalls.counters.count;
}

void thread_counters_open(struct thread_counters *own, struct region_counters *all, uint32_t tid)
{
	const struct bank_place place = {{(pid_t)tid, -1}, -1, .start = BANK_STARTS_NOW};
	const struct region_events *events = &all->events;

	if (!has_descriptors(all)) {
		note_refusal(all, 0, region_counters_slots(all), EMFILE);
		return;
	}
	if (events->task)
		open_task_events(&own->task, all, place);
	if (!events->stall_lack) {
		bank_init(&own->stalls, &events->stalls, STALL_SLOT_COUNT);
		note_refusal(all, region_events_task_slots(events), STALL_SLOT_COUNT,
			     bank_open_group(&own->stalls, &events->stall_group, STALL_SLOT_COUNT,
					     place));
	}
	all->descriptors += count_descriptors(own);
}

void thread_counters_close(struct thread_counters *own, struct region_counters *all)
{
	all->descriptors -= count_descriptors(own);
	bank_deinit(&own->task);
	bank_deinit(&own->stalls);
	*own = (struct thread_counters){0};
}

bool thread_counters_read(struct thread_counters *own)
{
	bank_read(&own->task);
	bank_read(&own->stalls);
	return count_descriptors(own) > 0;
}

/* Returns for how long the thread was on a CPU, by the counters' own clock. */
static int64_t add_readings(const struct bank *bank, struct reading *sums)
{
	int64_t enabled_ns = 0;

	for (size_t slot = 0; slot < bank->slot_count; slot++) {
		struct reading part = bank_reading(bank, slot);

		reading_append(&sums[slot], part);
		enabled_ns = MAX(enabled_ns, part.enabled_ns);
	}
	return enabled_ns;
}

static void restart(struct bank *bank)
{
	if (bank->slot_count)
		memcpy(bank->base, bank->latest, bank->slot_count * sizeof(*bank->base));
}

/* NULL if there is no room. */
static struct reading *sums_of(struct region_counters *all, struct region_figures *figures)
{
	size_t slots = region_counters_slots(all);

	if (!figures->readings_end && all->readings.count < READING_LIMIT) {
		VECTOR_RESIZE(&all->readings, all->readings.count + slots);
		figures->readings_end = (uint32_t)all->readings.count;
	}
	return figures->readings_end ? &all->readings.items[figures->readings_end - slots] : NULL;
}

static void book(struct thread_counters *own, struct region_counters *all,
		 struct marked_thread *thread, bool is_paused)
{
	uint32_t account = thread->calls.items[thread->lowest_depth - 1].account;
	struct region_figures *figures =
		account == NO_INDEX ? NULL : &thread->accounts->figures.items[account];
	struct reading *sums = figures ? sums_of(all, figures) : NULL;

	if (!sums)
		return;

	int64_t task_ns = add_readings(&own->task, sums);
	int64_t stalls_ns =
		add_readings(&own->stalls, sums + region_events_task_slots(&all->events));

	/* The counters' clock also runs in a pause, which can be longer than the region. */
	figures->covered_ns +=
		is_paused && own->was_paused ? thread->unread_ns : MAX(task_ns, stalls_ns);
}

void thread_counters_book(struct thread_counters *own, struct region_counters *all,
			  struct marked_thread *thread, bool is_paused)
{
	if (own->was_read && thread->lowest_depth)
		book(own, all, thread, is_paused);
	restart(&own->task);
	restart(&own->stalls);
	own->was_read = true;
	own->was_paused = is_paused;
	thread->lowest_depth = thread->calls.count;
	thread->unread_ns = 0;
}

void region_counters_deinit(struct region_counters *all)
{
	region_events_deinit(&all->events);
	vector_deinit(&all->readings);
	vector_deinit(&all->refusals);
}
