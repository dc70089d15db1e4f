#include "core/profile/standstills.h"

#include <sys/param.h>

#include "core/base/clock.h"
#include "core/base/memory.h"

/* Executions are laid one after another, each with room for 52 days. */
#define TIME_BITS 52
#define LATEST_NS ((INT64_C(1) << TIME_BITS) - 1)

/* A shorter wait counts as work, which bounds the events of a thread for each second. */
#define SHORTEST_WAIT_NS (50 * NS_PER_US)

/* A thread that another has woken can take this long to run, which is no standstill of its own. */
#define WAKING_NS (5 * NS_PER_MS)

/* A thread that is woken to be killed is gone within this time. */
#define DYING_NS (100 * NS_PER_MS)

/* The start of a wait is stored to the microsecond. */
#define ROUNDING_NS (2 * NS_PER_US)

enum change {
	THREAD_STARTS,
	THREAD_ENDS,
	WAIT_STARTS,
	WAIT_ENDS,
	WAIT_IS_CUT, /* at a batch, or by the end of its thread's record */
};

struct event {
	uint64_t time;
	uint32_t subject; /* a thread, or the sample of a wait */
	uint32_t change;
};

typedef VECTOR(struct event) event_list;

struct life {
	int64_t from_ns;
	int64_t to_ns;	      /* 0 if nothing is known of the thread */
	int64_t last_wake_ns; /* the end of the last wait in which it was blocked */
	size_t last_end;      /* one past the event that ends its latest wait for work */
	double began_ns;      /* the standstill clock when its wait began */
	uint64_t began_at;    /* and the time */
	uint64_t cut_at;      /* when its wait was last cut, if it was */
};

/* The waits of one stack. */
struct place {
	double total_ns;
	double still_ns;	/* standstill in which any thread waited here */
	double all_still_ns;	/* the same for each of those threads */
	double ending_still_ns; /* the part of that in waits that ended a standstill */
	double entered_ns;	/* the standstill clock when the first of its waiters came */
	uint32_t waiters;
};

struct sweep {
	const struct wait_roles *roles;
	struct life *lives;
	struct place *places;
	int64_t active;	 /* threads that live and do not wait for work */
	double clock_ns; /* all standstill so far */
	uint64_t now;
	uint64_t active_at; /* when a thread was last active */
};

static uint64_t time_key(const struct profile *profile, uint32_t thread, int64_t time_ns)
{
	return (uint64_t)profile->threads.items[thread].execution << TIME_BITS |
	       (uint64_t)MIN(time_ns, LATEST_NS);
}

static void extend_life(struct life *life, int64_t from_ns, int64_t to_ns)
{
	life->from_ns = life->to_ns ? MIN(life->from_ns, from_ns) : from_ns;
	life->to_ns = MAX(life->to_ns, to_ns);
}

static void note_wait(struct sweep *sweep, const struct sample *wait)
{
	struct life *life = &sweep->lives[wait->thread];
	int64_t end_ns = wait->time_ns + wait->weight;

	extend_life(life, wait->time_ns, end_ns);
	if (wait_labels_of(sweep->roles->index, wait)->reason != REASON_CPU)
		life->last_wake_ns = MAX(life->last_wake_ns, end_ns);
}

/* Whether only the end of the recording, or a signal that ended the program, ended a wait. */
static bool was_ended(const struct sweep *sweep, const struct sample *wait)
{
	const struct life *life = &sweep->lives[wait->thread];
	enum ending ending = sweep->roles->profile->executions.items[wait->execution].ending;
	int64_t end_ns = wait->time_ns + wait->weight;

	return life->to_ns - end_ns < ROUNDING_NS ||
	       (ending != ENDING_EXITED && end_ns == life->last_wake_ns &&
		life->to_ns - end_ns < DYING_NS);
}

static void measure_lives(struct sweep *sweep)
{
	const struct profile *profile = sweep->roles->profile;

	VECTOR_EACH(row, &profile->thread_times) {
		if (thread_time_is_span(row))
			extend_life(&sweep->lives[row->thread], row->from_ns, row->to_ns);
	}
	VECTOR_EACH(sample, &profile->samples) {
		if (sample->metric == sweep->roles->index->metric && sample->thread != NO_INDEX &&
		    wait_is_span(sample))
			note_wait(sweep, sample);
	}
}

static void list_wait(struct sweep *sweep, event_list *events, uint32_t index)
{
	const struct profile *profile = sweep->roles->profile;
	const struct sample *wait = &profile->samples.items[index];
	struct life *life = &sweep->lives[wait->thread];
	int64_t end_ns = wait->time_ns + wait->weight;
	uint64_t start = time_key(profile, wait->thread, wait->time_ns);
	uint64_t end = time_key(profile, wait->thread, end_ns);
	struct event *before = life->last_end ? &events->items[life->last_end - 1] : NULL;

	if (wait->waits == 0 && before && before->time < start + ROUNDING_NS &&
	    start < before->time + ROUNDING_NS) {
		before->change = WAIT_IS_CUT;
		start = MIN(before->time, end);
	}
	VECTOR_PUSH(events, (struct event){start, index, WAIT_STARTS});
	VECTOR_PUSH(events,
		    (struct event){end, index, was_ended(sweep, wait) ? WAIT_IS_CUT : WAIT_ENDS});
	life->last_end = events->count;
}

static event_list list_events(struct sweep *sweep)
{
	const struct wait_roles *roles = sweep->roles;
	const struct profile *profile = roles->profile;
	event_list events = {0};

	for (uint32_t i = 0; i < profile->samples.count; i++) {
		const struct sample *wait = &profile->samples.items[i];
		enum wait_role role = wait->metric == roles->index->metric
					      ? wait_role_of(roles, wait)
					      : ROLE_WORK;

		if (role != ROLE_EXPECTANT && role != ROLE_LISTENING)
			continue;
		sweep->places[wait->stack].total_ns += (double)wait->weight;
		if (wait->weight >= SHORTEST_WAIT_NS || wait->waits == 0)
			list_wait(sweep, &events, i);
	}
	for (uint32_t i = 0; i < profile->threads.count; i++) {
		const struct life *life = &sweep->lives[i];

		if (!life->to_ns || wait_roles_is_housekeeper(roles, i))
			continue;
		VECTOR_PUSH(&events,
			    (struct event){time_key(profile, i, life->from_ns), i, THREAD_STARTS});
		VECTOR_PUSH(&events,
			    (struct event){time_key(profile, i, life->to_ns), i, THREAD_ENDS});
	}
	VECTOR_SORT_BY(&events, time);
	return events;
}

static void start_wait(struct sweep *sweep, const struct sample *wait)
{
	struct place *place = &sweep->places[wait->stack];
	struct life *life = &sweep->lives[wait->thread];

	if (place->waiters++ == 0)
		place->entered_ns = sweep->clock_ns;
	place->all_still_ns -= sweep->clock_ns;
	if (life->cut_at != sweep->now || wait->waits) {
		life->began_ns = sweep->clock_ns;
		life->began_at = sweep->now;
	}
}

static void end_wait(struct sweep *sweep, const struct sample *wait, bool is_cut)
{
	struct place *place = &sweep->places[wait->stack];
	struct life *life = &sweep->lives[wait->thread];
	uint64_t still_for = sweep->now - sweep->active_at;

	if (--place->waiters == 0)
		place->still_ns += sweep->clock_ns - place->entered_ns;
	place->all_still_ns += sweep->clock_ns;
	if (is_cut)
		life->cut_at = sweep->now;
	else if (still_for >= MIN((uint64_t)WAKING_NS, (sweep->now - life->began_at) / 2))
		place->ending_still_ns += sweep->clock_ns - life->began_ns;
}

static void take_event(struct sweep *sweep, const struct event *event)
{
	const struct sample *samples = sweep->roles->profile->samples.items;
	bool is_same_execution = event->time >> TIME_BITS == sweep->now >> TIME_BITS;

	if (event->time > sweep->now && sweep->active <= 0 && is_same_execution)
		sweep->clock_ns += (double)(event->time - sweep->now);
	else if (event->time > sweep->now)
		sweep->active_at = event->time;
	sweep->now = event->time;
	sweep->active += event->change == THREAD_ENDS || event->change == WAIT_STARTS ? -1 : 1;
	if (event->change == WAIT_STARTS)
		start_wait(sweep, &samples[event->subject]);
	else if (event->change == WAIT_ENDS || event->change == WAIT_IS_CUT)
		end_wait(sweep, &samples[event->subject], event->change == WAIT_IS_CUT);
}

bool *standstills_find_causes(const struct wait_roles *roles)
{
	const struct profile *profile = roles->profile;
	AUTO_FREE struct life *lives = NEW_ARRAY(struct life, profile->threads.count);
	AUTO_FREE struct place *places = NEW_ARRAY(struct place, profile->stacks.count);
	struct sweep sweep = {roles, lives, places};
	bool *is_cause = NEW_ARRAY(bool, profile->stacks.count);

	measure_lives(&sweep);

	AUTO_VECTOR event_list events = list_events(&sweep);

	VECTOR_EACH(event, &events)
		take_event(&sweep, event);
	for (size_t i = 0; i < profile->stacks.count; i++)
		is_cause[i] = 2 * places[i].still_ns > places[i].total_ns &&
			      2 * places[i].ending_still_ns > places[i].all_still_ns;
	return is_cause;
}
