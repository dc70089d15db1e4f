#include "agent/analyses/regions/region_reader.h"

#include <sys/param.h>
#include <sys/sysinfo.h>

#include "agent/analyses/regions/futex.h"
#include "core/base/lock.h"
#include "core/base/memory.h"

#define IDLE_NS (10 * NS_PER_S)
#define SHORTEST_ROUND_NS (2 * NS_PER_MS)
#define LONGEST_ROUND_NS (10 * NS_PER_MS)
#define REAP_INTERVAL_NS NS_PER_MS

/* Pauses for counters get this much time at once, and then a share of each busy CPU's. */
#define PAUSE_CREDIT_NS (50 * NS_PER_MS)
#define PAUSE_BURST_NS NS_PER_MS

enum {
	PAUSE_DIVISOR = 50,
	/* The next round of looks waits for so many times what the last one cost. */
	ROUND_DIVISOR = 50,
	/* Rounds, and sums for a run that is read live, grow rarer as the execution grows old. */
	AGE_TO_ROUND = 1000,
	AGE_TO_SUM = 20,
	LOOKS_TO_ONE_AT_SWITCHES = 8,
};

struct region_reader {
	struct region_reader_setup setup;
	struct perfboard_channel *shared;
	pthread_t thread;
	bool must_stop;

	pthread_mutex_t lock; /* guards the rest */
	struct lane_set set;
	uint32_t execution;
	int64_t first_marker_ns; /* of the execution, or 0 */
	size_t harvested_names;
	size_t harvested_accounts;
	int64_t next_sum_ns;

	bool wants_pauses;
	int64_t cpus;
	int64_t pause_credit_ns;
	int64_t credited_ns;

	int64_t next_reap_ns;
	int64_t next_round_ns;
	int64_t round_cost_ns;
	size_t looks_left; /* in this round */
	unsigned short random[3];
};

static void steer_pauses(struct region_reader *reader, int64_t now_ns)
{
	struct lane_set *set = &reader->set;
	int64_t threads = MAX(1, MIN((int64_t)set->lanes.count, reader->cpus));
	int64_t earned_ns = (now_ns - reader->credited_ns) / PAUSE_DIVISOR * threads;
	bool pauses = __atomic_load_n(&reader->shared->wants_pauses, __ATOMIC_RELAXED);

	if (!reader->wants_pauses)
		set->losses.flood_pauses_ns += set->paused_ns;
	reader->pause_credit_ns =
		MIN(reader->pause_credit_ns + earned_ns, PAUSE_CREDIT_NS) - set->paused_ns;
	reader->pause_credit_ns = MAX(reader->pause_credit_ns, -PAUSE_CREDIT_NS);
	reader->credited_ns = now_ns;
	set->paused_ns = 0;
	if (reader->wants_pauses &&
	    pauses != (reader->pause_credit_ns > (pauses ? 0 : PAUSE_BURST_NS)))
		__atomic_store_n(&reader->shared->wants_pauses, !pauses, __ATOMIC_RELAXED);
}

static void drain(struct region_reader *reader)
{
	int64_t now_ns = clock_monotonic_ns();

	lane_set_drain(&reader->set);
	if (!reader->first_marker_ns && reader->set.accounts.all.count)
		reader->first_marker_ns = now_ns;
	steer_pauses(reader, now_ns);
}

/* One that rests outside all regions has nothing to tell. */
static bool needs_look(struct followed_lane *lane, int64_t now_ns)
{
	if (lane->is_closed || lane->is_foreign)
		return false;
	if (lane->thread.calls.count || lane->position != lane->looked_position)
		return true;
	lane->thread.knows_queued = false;
	lane->looked_ns = now_ns;
	return false;
}

/* The lane may have been freed while the lock was not held. */
static struct followed_lane *find_again(struct lane_set *set, const struct followed_lane *copy)
{
	VECTOR_EACH(lane, &set->lanes) {
		if ((*lane)->index == copy->index)
			return (*lane)->tid == copy->tid && !(*lane)->is_closed ? *lane : NULL;
	}
	return NULL;
}

static void take_sight(struct region_reader *reader, struct followed_lane *lane,
		       const struct thread_sight *sight, uint32_t position)
{
	struct lane_set *set = &reader->set;
	const struct recording_window window = marker_channel_window(set->channel);

	if (sight->stamp.time_ns >= window.until_ns)
		return;
	marked_thread_see(&lane->thread, sight, sight->stamp.time_ns - lane->looked_ns,
			  lane->position == position, window.from_ns);
	lane->looked_ns = sight->stamp.time_ns;
	lane->looked_position = lane->position;
	lane->looks++;
	if (sight->stamp.time_ns >= window.from_ns && lane->thread.last.time_ns >= window.from_ns &&
	    !lane->thread.is_paused && thread_counters_read(&lane->counters) &&
	    lane_set_is_drained(set, lane))
		thread_counters_book(&lane->counters, &set->counters, &lane->thread, false);
}

/* It lets go of the lock meanwhile, as /proc can keep a reader waiting. */
static void look_at(struct region_reader *reader, struct followed_lane *lane)
{
	lane_set_drain_one(&reader->set, lane);

	const struct followed_lane copy = *lane;
	unsigned details = lane->looks % LOOKS_TO_ONE_AT_SWITCHES ? 0 : SIGHT_OF_SWITCHES;
	struct thread_sight sight;

	if (lane->thread.calls.count && !reader->setup.has_wait_samples)
		details |= SIGHT_OF_REASON;
	pthread_mutex_unlock(&reader->lock);

	enum sight_outcome outcome = thread_sight_take(copy.pid, copy.tid, details, &sight);

	pthread_mutex_lock(&reader->lock);
	lane = find_again(&reader->set, &copy);
	if (lane && outcome == SIGHT_OF_CORPSE)
		lane_set_note_death(&reader->set, lane);
	else if (lane)
		lane_set_drain_one(&reader->set, lane);
	if (lane && !lane->is_closed && outcome == SIGHT_TAKEN)
		take_sight(reader, lane, &sight, copy.position);
}

/* At random, so that a periodic program is not always met in one phase. */
static void plan_round(struct region_reader *reader, int64_t now_ns)
{
	int64_t age_ns = reader->first_marker_ns ? now_ns - reader->first_marker_ns : 0;
	int64_t interval_ns = MAX(SHORTEST_ROUND_NS, MIN(age_ns / AGE_TO_ROUND, LONGEST_ROUND_NS));

	interval_ns = MAX(interval_ns, ROUND_DIVISOR * reader->round_cost_ns);
	reader->next_round_ns =
		now_ns + (int64_t)((double)interval_ns * (0.5 + erand48(reader->random)));
	reader->round_cost_ns = 0;
}

/* One look at a time, so that a thread that has paused does not wait for all of them. */
static void go_on_with_round(struct region_reader *reader)
{
	struct lane_set *set = &reader->set;
	int64_t now_ns = clock_monotonic_ns();

	if (!reader->looks_left && now_ns < reader->next_round_ns)
		return;
	if (!reader->looks_left || reader->looks_left > set->lanes.count)
		reader->looks_left = set->lanes.count;
	while (reader->looks_left) {
		struct followed_lane *lane = set->lanes.items[--reader->looks_left];

		if (!needs_look(lane, now_ns))
			continue;

		int64_t cpu_before_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);

		look_at(reader, lane);
		reader->round_cost_ns += clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns;
		break;
	}
	if (!reader->looks_left)
		plan_round(reader, clock_monotonic_ns());
}

/* Returns how long it may sleep. */
static int64_t tend(struct region_reader *reader)
{
	LOCK_SCOPE(&reader->lock);
	int64_t now_ns = clock_monotonic_ns();

	drain(reader);
	if (now_ns >= reader->next_reap_ns) {
		lane_set_reap(&reader->set);
		reader->next_reap_ns =
			now_ns + MAX(REAP_INTERVAL_NS, 10 * (clock_monotonic_ns() - now_ns));
	}
	go_on_with_round(reader);
	if (reader->looks_left)
		return 0;
	if (!reader->set.lanes.count && !reader->set.has_new_owner)
		return IDLE_NS;
	return reader->next_round_ns - clock_monotonic_ns();
}

static void *read_markers(void *argument)
{
	struct region_reader *reader = argument;

	for (;;) {
		uint32_t bell = __atomic_load_n(&reader->shared->bell, __ATOMIC_SEQ_CST);

		if (__atomic_load_n(&reader->must_stop, __ATOMIC_SEQ_CST))
			return NULL;
		futex_wait(&reader->shared->bell, bell, tend(reader));
	}
}

struct error *region_reader_start(struct region_reader_setup setup, struct region_reader **out)
{
	AUTO_FREE struct region_reader *reader = NEW(struct region_reader);

	reader->setup = setup;
	reader->shared = setup.channel->shared;
	reader->set.channel = setup.channel;
	reader->set.keeps_edges = setup.labels_samples;
	reader->set.counters.events.task = setup.counts;
	reader->wants_pauses = region_events_want_pauses(&reader->set.counters.events);
	reader->shared->wants_pauses = reader->wants_pauses;
	reader->cpus = reader->wants_pauses ? get_nprocs() : 1;
	reader->pause_credit_ns = PAUSE_CREDIT_NS;
	reader->credited_ns = clock_monotonic_ns();
	reader->random[1] = (unsigned short)reader->credited_ns;
	pthread_mutex_init(&reader->lock, NULL);

	int code = pthread_create(&reader->thread, NULL, read_markers, reader);

	if (code != 0)
		return error_from_errno(code, "Raise the limit on processes (ulimit -u).",
					"Cannot start the thread that reads markers");
	*out = TAKE(reader);
	return NULL;
}

void region_reader_destroy(struct region_reader *reader)
{
	if (!reader)
		return;
	__atomic_store_n(&reader->must_stop, true, __ATOMIC_SEQ_CST);
	__atomic_fetch_add(&reader->shared->bell, 1, __ATOMIC_SEQ_CST);
	futex_wake(&reader->shared->bell);
	pthread_join(reader->thread, NULL);
	lane_set_deinit(&reader->set);
	pthread_mutex_destroy(&reader->lock);
	free(reader);
}

static void take_threads(struct lane_set *set, struct marking_thread_list *threads)
{
	VECTOR_EACH(thread, &set->new_threads)
		VECTOR_PUSH(threads, *thread);
	set->new_threads.count = 0;
}

void region_reader_take_edges(struct region_reader *reader, struct region_edge_list *edges,
			      struct marking_thread_list *threads)
{
	LOCK_SCOPE(&reader->lock);

	drain(reader);
	VECTOR_EACH(edge, &reader->set.edges)
		VECTOR_PUSH(edges, *edge);
	reader->set.edges.count = 0;
	take_threads(&reader->set, threads);
}

static struct region_losses count_losses(const struct region_reader *reader)
{
	struct region_losses losses = reader->set.losses;
	const struct perfboard_channel *shared = reader->shared;

	losses.accounts = reader->set.accounts.losses;
	losses.accounts.too_deep_calls +=
		__atomic_load_n(&shared->too_deep_calls, __ATOMIC_RELAXED);
	losses.dropped_calls = __atomic_load_n(&shared->dropped_calls, __ATOMIC_RELAXED);
	losses.laneless_calls = __atomic_load_n(&shared->laneless_calls, __ATOMIC_RELAXED);
	losses.unmatched_ends = __atomic_load_n(&shared->unmatched_ends, __ATOMIC_RELAXED);
	return losses;
}

static void take_news(struct region_reader *reader, struct region_harvest *out)
{
	const struct region_accounts *accounts = &reader->set.accounts;

	while (reader->harvested_names < accounts->names.strings.count)
		text_list_add(&out->names, string_pool_get(&accounts->names,
							   (uint32_t)reader->harvested_names++));
	while (reader->harvested_accounts < accounts->all.count)
		VECTOR_PUSH(&out->accounts, accounts->all.items[reader->harvested_accounts++]);
	if (!reader->setup.labels_samples)
		take_threads(&reader->set, &out->threads);
}

/* Each sum is stored anew, so a large one is made less often. */
static void take_sum(struct region_reader *reader, bool is_last, struct region_harvest *out)
{
	struct lane_set *set = &reader->set;
	int64_t now_ns = clock_monotonic_ns();
	int64_t interval_ns = MAX((now_ns - reader->first_marker_ns) / AGE_TO_SUM,
				  (int64_t)set->accounts.all.count * NS_PER_MS);

	if (!is_last && (!reader->first_marker_ns || now_ns < reader->next_sum_ns))
		return;
	reader->next_sum_ns = now_ns + MAX(NS_PER_S / 4, interval_ns);
	out->figures = lane_set_sum_up(set, is_last);
	VECTOR_EACH(reading, &set->counters.readings)
		VECTOR_PUSH(&out->readings, *reading);
	VECTOR_EACH(code, &set->counters.refusals)
		VECTOR_PUSH(&out->refusals, *code);
}

void region_reader_harvest(struct region_reader *reader, bool is_last, struct region_harvest *out)
{
	LOCK_SCOPE(&reader->lock);

	drain(reader);
	take_news(reader, out);
	take_sum(reader, is_last, out);
	out->losses = count_losses(reader);
	out->events = &reader->set.counters.events;
	out->execution = reader->execution;
	out->is_last = is_last;
	if (!is_last)
		return;
	lane_set_begin_execution(&reader->set);
	reader->set.new_threads.count = 0;
	reader->execution++;
	reader->first_marker_ns = reader->next_sum_ns = 0;
	reader->harvested_names = reader->harvested_accounts = 0;
	reader->pause_credit_ns = PAUSE_CREDIT_NS;
	steer_pauses(reader, clock_monotonic_ns());
}
