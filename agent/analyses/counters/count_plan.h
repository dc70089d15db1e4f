/* What a counters analysis really counts, given what the machine and the account allow. */
#pragma once

#include "agent/analyses/counters/grouping.h"
#include "agent/perf/event_names.h"
#include "agent/process/launch_plan.h"

#define COUNTED_EVENT_LIMIT 128

/* Every plan has task-clock, as its first event and in its first slot. */
#define CLOCK_SLOT 0

/* The first group has all that need no counter of a core, and all that cannot be counted. */
#define SOFTWARE_GROUP 0

struct counted_event {
	char *name; /* under which it is stored */
	struct named_event named;
	char *lack;	/* why it cannot be counted, in whole sentences; or NULL */
	uint32_t lanes; /* a bit for each of the plan's that counts it */
	size_t slot;	/* which stands for it where it has several */
};

/* An event in a group. Those of a group are side by side. */
struct count_slot {
	uint32_t event;
	uint32_t group;
	char *note; /* what it leaves out, or NULL */
};

struct count_plan {
	struct event_catalog catalog;
	VECTOR(const struct pmu *) lanes; /* one for each type of core */
	struct perf_abilities abilities;
	bool is_refused; /* no event may be tried: a seccomp filter might kill whoever does */
	enum sampling_range range;
	bool is_of_whole_cpus; /* whatever runs on them */
	bool sees_others;      /* what other accounts' processes do may show in the counts */

	json_t *metrics; /* the run's fact */
	VECTOR(struct counted_event) events;
	struct group_list groups;
	VECTOR(struct count_slot) slots;
};

/* Finds out what the machine and the account allow. `directory` is as for an event_catalog. */
struct error *count_plan_init(struct count_plan *plan, const struct job *job,
			      const char *directory);
void count_plan_deinit(struct count_plan *plan);
DEFINE_AUTO_DEINIT(count_plan)

/*
 * Appends an event and tries it. `encoding` may be NULL. It fails with ERROR_INVALID for a wrong
 * name, and then too the event is there, with that as its lack.
 */
struct error *count_plan_add_event(struct count_plan *plan, const char *name, const char *encoding);

/* NULL if there is none of that name. */
const struct counted_event *count_plan_find(const struct count_plan *plan, const char *name);

/* Groups the events for the plan's `metrics`, and lays out the slots. */
void count_plan_arrange(struct count_plan *plan, struct group_judge judge, json_t *warnings);

/* All of the above for a task. Where it falls short of the task, it adds to `warnings`. */
struct error *count_plan_create(struct count_plan *plan, const struct job *job, json_t *warnings);

static inline const struct counted_event *count_plan_event_of(const struct count_plan *plan,
							      size_t slot)
{
	return &plan->events.items[plan->slots.items[slot].event];
}

/* The PERF_COUNT_SW_* of an event, or -1 if it is no software event. */
int counted_event_software_id(const struct counted_event *event);

/* Whether it counts for a socket or a device, and never for a thread. */
bool counted_event_is_of_machine(const struct counted_event *event);

/* Its encoding on a type of core, or NULL. */
const struct event_encoding *counted_event_on(const struct counted_event *event,
					      const struct pmu *lane);
