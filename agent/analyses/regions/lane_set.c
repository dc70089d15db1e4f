#include "agent/analyses/regions/lane_set.h"

#include <string.h>
#include <sys/param.h>

#include "agent/analyses/regions/futex.h"
#include "core/base/memory.h"

#define SHARED(word) __atomic_load_n(&(word), __ATOMIC_ACQUIRE)

static struct perfboard_lane *shared_lane(const struct lane_set *set, uint32_t index)
{
	return &set->channel->shared->lanes[index];
}

bool lane_set_is_drained(const struct lane_set *set, const struct followed_lane *lane)
{
	return SHARED(shared_lane(set, lane->index)->head) == lane->position;
}

static void add_edge(struct lane_set *set, const struct followed_lane *lane, int64_t time_ns,
		     uint32_t account)
{
	if (set->keeps_edges && !lane->is_foreign)
		VECTOR_PUSH(&set->edges, (struct region_edge){time_ns, lane->tid, account});
}

static struct recording_window window_until(const struct lane_set *set, int64_t time_ns)
{
	struct recording_window window = marker_channel_window(set->channel);

	window.until_ns = MIN(window.until_ns, time_ns);
	return window;
}

static void close_lane(struct lane_set *set, struct followed_lane *lane, int64_t time_ns)
{
	const struct recording_window window = window_until(set, time_ns);

	if (lane->is_closed)
		return;
	lane->is_closed = true;
	marked_thread_catch_up(&lane->thread, window);
	set->losses.unfinished_calls +=
		marked_thread_cut(&lane->thread, window, &set->accounts.figures);
	thread_counters_close(&lane->counters, &set->counters);
}

/* A thread that pauses is still at its marker if that is its last record, before and after. */
static bool read_counters(struct lane_set *set, struct followed_lane *lane)
{
	if (!lane_set_is_drained(set, lane) || !thread_counters_read(&lane->counters) ||
	    !lane_set_is_drained(set, lane))
		return false;
	thread_counters_book(&lane->counters, &set->counters, &lane->thread, true);
	return true;
}

static bool take_marker(struct lane_set *set, struct followed_lane *lane,
			const struct marker *marker, int64_t from_ns)
{
	if (!marked_thread_reach(&lane->thread, marker, from_ns))
		return false;
	marked_thread_pass(&lane->thread, marker, from_ns,
			   marker->pauses && read_counters(set, lane));
	add_edge(set, lane, marker->stamp.time_ns, marked_thread_account(&lane->thread));
	return true;
}

/* Returns false if the log holds what no marker writes. */
static bool read_log(struct lane_set *set, struct followed_lane *lane, uint32_t head, bool *pauses)
{
	const struct recording_window window = marker_channel_window(set->channel);
	int64_t now_ns = clock_monotonic_ns();
	struct marker marker;

	while (!lane->is_closed && lane->position != head) {
		if (!marker_log_read(set->channel->shared->logs[lane->index], &lane->position, head,
				     &marker) ||
		    marker.stamp.time_ns < set->channel->opened_ns || marker.stamp.time_ns > now_ns)
			return false;
		*pauses = marker.pauses;
		if (marker.stamp.time_ns >= window.until_ns ||
		    marker.stamp.time_ns < set->finished_ns)
			close_lane(set, lane, window.until_ns);
		else if (!take_marker(set, lane, &marker, window.from_ns))
			return false;
	}
	return true;
}

void lane_set_drain_one(struct lane_set *set, struct followed_lane *lane)
{
	struct perfboard_lane *shared = shared_lane(set, lane->index);
	uint32_t head = SHARED(shared->head);
	bool pauses = false;

	if (head == lane->position)
		return;
	if (!read_log(set, lane, head, &pauses)) {
		set->losses.damaged_threads++;
		close_lane(set, lane, lane->thread.last.time_ns);
		add_edge(set, lane, lane->thread.last.time_ns, NO_INDEX);
	}
	set->paused_ns += lane->thread.paused_ns;
	lane->thread.paused_ns = 0;
	lane->position = head;
	__atomic_store_n(&shared->tail, head, __ATOMIC_SEQ_CST);
	if (pauses || lane->is_closed)
		futex_wake(&shared->tail);
}

void lane_set_note_death(struct lane_set *set, struct followed_lane *lane)
{
	int64_t now_ns = clock_monotonic_ns();

	lane_set_drain_one(set, lane);
	if (lane->is_closed)
		return;
	close_lane(set, lane, (MAX(lane->alive_ns, lane->thread.last.time_ns) + now_ns) / 2);
	add_edge(set, lane, now_ns, NO_INDEX);
}

static void destroy_lane(struct lane_set *set, struct followed_lane *lane)
{
	thread_counters_close(&lane->counters, &set->counters);
	marked_thread_deinit(&lane->thread);
	free(lane);
}

static void free_lane(struct lane_set *set, size_t place)
{
	struct followed_lane *lane = set->lanes.items[place];

	memset(shared_lane(set, lane->index), 0, sizeof(struct perfboard_lane));
	__atomic_store_n(&set->channel->shared->owners[lane->index], 0, __ATOMIC_RELEASE);
	set->is_followed[lane->index] = false;
	set->lanes.items[place] = set->lanes.items[--set->lanes.count];
	destroy_lane(set, lane);
}

/* Nothing tells when a foreign thread ends, but none lives into the next execution. */
static bool is_gone(const struct lane_set *set, const struct followed_lane *lane)
{
	if (!lane->is_foreign)
		return thread_is_gone(lane->pid, lane->tid);
	return lane->is_closed && lane->thread.last.time_ns < set->finished_ns &&
	       marker_channel_window(set->channel).until_ns == INT64_MAX;
}

void lane_set_reap(struct lane_set *set)
{
	int64_t now_ns = clock_monotonic_ns();

	for (size_t place = set->lanes.count; place-- > 0;) {
		struct followed_lane *lane = set->lanes.items[place];

		if (!is_gone(set, lane)) {
			lane->alive_ns = now_ns;
			continue;
		}
		lane_set_note_death(set, lane);
		free_lane(set, place);
	}
}

/* A thread that has called exec has its id still, and a new lane. */
static void end_earlier_image(struct lane_set *set, uint32_t tid, int64_t time_ns)
{
	for (size_t place = set->lanes.count; place-- > 0;) {
		struct followed_lane *lane = set->lanes.items[place];

		if (lane->tid != tid || lane->is_foreign)
			continue;
		lane_set_drain_one(set, lane);
		close_lane(set, lane, time_ns);
		free_lane(set, place);
	}
}

static char *read_pid_namespace(void)
{
	char link[sizeof(((struct perfboard_lane *)NULL)->pid_namespace)] = "";

	return text_copy(readlink("/proc/self/ns/pid", link, sizeof(link) - 1) < 0 ? "" : link);
}

/* A thread that could not tell, for want of /proc, is taken to be in ours. */
static bool is_foreign(const struct lane_set *set, const struct perfboard_lane *shared)
{
	return *set->pid_namespace && *shared->pid_namespace &&
	       strncmp(set->pid_namespace, shared->pid_namespace, sizeof(shared->pid_namespace)) !=
		       0;
}

static void prepare(struct lane_set *set)
{
	set->pid_namespace = read_pid_namespace();
	region_events_prepare(&set->counters.events, PMU_DIRECTORY);
	VECTOR_RESIZE(&set->counters.refusals, region_counters_slots(&set->counters));
}

static int64_t first_time_ns(const struct lane_set *set, uint32_t index)
{
	int64_t time_ns = (int64_t)SHARED(set->channel->shared->logs[index][1]);

	return MAX(set->channel->opened_ns, MIN(time_ns, clock_monotonic_ns()));
}

static void follow(struct lane_set *set, uint32_t index)
{
	const struct perfboard_lane *shared = shared_lane(set, index);
	struct followed_lane *lane = NEW(struct followed_lane);
	int64_t time_ns = first_time_ns(set, index);

	if (!set->pid_namespace)
		prepare(set);
	*lane = (struct followed_lane){
		.index = index,
		.pid = (uint32_t)SHARED(shared->pid),
		.tid = (uint32_t)SHARED(set->channel->shared->owners[index]),
		.is_foreign = is_foreign(set, shared),
		.looked_ns = time_ns,
		.thread = {&set->accounts, NO_INDEX},
	};
	set->losses.foreign_threads += lane->is_foreign;
	if (!lane->is_foreign)
		end_earlier_image(set, lane->tid, time_ns);
	if (!lane->is_foreign && (pid_t)lane->tid > 0)
		thread_counters_open(&lane->counters, &set->counters, lane->tid);
	if (!lane->is_foreign && !region_accounts_are_crowded(&set->accounts)) {
		lane->thread.number = set->thread_count++;
		VECTOR_PUSH(&set->new_threads,
			    (struct marking_thread){lane->thread.number, lane->pid, lane->tid,
						    NO_INDEX, time_ns});
	}
	set->is_followed[index] = true;
	VECTOR_PUSH(&set->lanes, lane);
}

struct arrival {
	uint64_t time_ns;
	uint32_t index;
};

/* In the order of their coming, so that of two with one id the later one stays. */
static void follow_new_lanes(struct lane_set *set)
{
	AUTO_VECTOR VECTOR(struct arrival) arrivals = {0};

	set->has_new_owner = false;
	for (uint32_t index = 0; index < PERFBOARD_LANES; index++) {
		if (set->is_followed[index] || !SHARED(set->channel->shared->owners[index]))
			continue;
		if (SHARED(shared_lane(set, index)->head))
			VECTOR_PUSH(&arrivals,
				    (struct arrival){(uint64_t)first_time_ns(set, index), index});
		else
			set->has_new_owner = true;
	}
	if (arrivals.count > 1)
		VECTOR_SORT_BY(&arrivals, time_ns);
	VECTOR_EACH(arrival, &arrivals)
		follow(set, arrival->index);
}

void lane_set_drain(struct lane_set *set)
{
	if (!marker_channel_was_found(set->channel))
		return;
	follow_new_lanes(set);
	VECTOR_EACH(lane, &set->lanes)
		lane_set_drain_one(set, *lane);
	if (SHARED(set->channel->shared->is_stalled))
		__atomic_store_n(&set->channel->shared->is_stalled, 0, __ATOMIC_RELEASE);
}

struct region_figure_list lane_set_sum_up(struct lane_set *set, bool is_last)
{
	const struct recording_window window = window_until(set, clock_monotonic_ns());
	struct region_figure_list figures = {0};

	VECTOR_EACH(lane, &set->lanes) {
		if (is_last)
			close_lane(set, *lane, window.until_ns);
		else if (!(*lane)->is_closed)
			marked_thread_catch_up(&(*lane)->thread, window);
	}
	VECTOR_EACH(own, &set->accounts.figures)
		VECTOR_PUSH(&figures, *own);
	VECTOR_EACH(lane, &set->lanes) {
		if (!(*lane)->is_closed)
			marked_thread_cut(&(*lane)->thread, window, &figures);
	}
	return figures;
}

void lane_set_begin_execution(struct lane_set *set)
{
	region_accounts_deinit(&set->accounts);
	set->counters.readings.count = 0;
	set->edges.count = 0;
	set->thread_count = 0;
	set->finished_ns = clock_monotonic_ns();
}

void lane_set_deinit(struct lane_set *set)
{
	VECTOR_EACH(lane, &set->lanes)
		destroy_lane(set, *lane);
	vector_deinit(&set->lanes);
	region_accounts_deinit(&set->accounts);
	region_counters_deinit(&set->counters);
	vector_deinit(&set->edges);
	vector_deinit(&set->new_threads);
	free(set->pid_namespace);
}
