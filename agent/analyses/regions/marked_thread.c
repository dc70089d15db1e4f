#include "agent/analyses/regions/marked_thread.h"

#include <string.h>
#include <sys/param.h>

#include "core/base/clock.h"

/* An interrupt between a marker's two clocks moves a little CPU time to the stretch before. */
#define CLOCK_SKEW_NS NS_PER_MS

enum {
	BLOCKED_STRETCH_LIMIT = 256
};

uint32_t marked_thread_account(const struct marked_thread *thread)
{
	return thread->calls.count && !thread->is_paused ? VECTOR_LAST(&thread->calls).account
							 : NO_INDEX;
}

static void begin_stretch(struct marked_thread *thread, struct thread_stamp stamp)
{
	thread->last = stamp;
	thread->open_delay_ns = 0;
	if (thread->was_seen)
		memset(thread->seen_ns, 0, sizeof(thread->seen_ns));
	thread->was_seen = false;
}

/* Where no marker is: as the latest look left it, and going on as that found it. */
static struct thread_stamp presumed_stamp(const struct marked_thread *thread, int64_t time_ns)
{
	struct thread_stamp stamp = thread->was_seen ? thread->sight.stamp : thread->last;

	if (thread->was_seen && !thread->sight.is_blocked)
		stamp.cpu_ns += time_ns - stamp.time_ns;
	stamp.time_ns = time_ns;
	return stamp;
}

static void count_call(struct region_figures *figures, const struct region_call *call)
{
	if (call->callee == NO_INDEX)
		return;
	figures[call->callee].calls++;
	figures[call->callee].recursive_calls += call->is_recursive;
}

static bool cut_call(struct region_figures *figures, const struct region_call *call)
{
	if (call->callee == NO_INDEX)
		return false;
	figures[call->callee].cut_calls += !call->is_cut;
	figures[call->callee].unread_edges++;
	return true;
}

/* After a start delay, the regions that are open count from its end. */
static void enter_window(struct marked_thread *thread, int64_t time_ns, int64_t from_ns)
{
	if (thread->last.time_ns >= from_ns || time_ns < from_ns)
		return;
	begin_stretch(thread, presumed_stamp(thread, from_ns));
	thread->blocked.count = 0;
	thread->lowest_depth = 0;
	VECTOR_EACH(call, &thread->calls) {
		count_call(thread->accounts->figures.items, call);
		call->is_cut = cut_call(thread->accounts->figures.items, call);
	}
}

static int64_t running_until(const struct marked_thread *thread, const struct thread_stamp *end)
{
	int64_t most_ns = end->time_ns - thread->last.time_ns + CLOCK_SKEW_NS;

	return MAX(0, MIN(end->cpu_ns - thread->last.cpu_ns, most_ns));
}

/* Returns how much of the stretch was a wait for a CPU, as far as is known now. */
static int64_t add_stretch(const struct marked_thread *thread, const struct thread_stamp *end,
			   bool may_have_blocked, struct region_figures *figures)
{
	int64_t wall_ns = end->time_ns - thread->last.time_ns;
	int64_t off_ns = wall_ns - running_until(thread, end);
	int64_t delay_ns = may_have_blocked ? MIN(thread->open_delay_ns, MAX(off_ns, 0)) : off_ns;

	if (!figures)
		return delay_ns;
	figures->wall_ns += wall_ns;
	figures->running_ns += wall_ns - off_ns;
	figures->delayed_ns += delay_ns;
	figures->blocked_stretches += may_have_blocked;
	for (int i = 0; i < STAMP_COUNT; i++)
		figures->counts[i] += end->counts[i] - thread->last.counts[i];
	for (int i = 0; may_have_blocked && i < REASON_COUNT; i++)
		figures->seen_ns[i] += thread->seen_ns[i];
	return delay_ns;
}

static void book_stretch(struct marked_thread *thread, const struct thread_stamp *end)
{
	uint32_t account = marked_thread_account(thread);
	bool has_blocked = end->counts[STAMP_VOLUNTARY_SWITCHES] !=
			   thread->last.counts[STAMP_VOLUNTARY_SWITCHES];
	int64_t running_ns = running_until(thread, end);
	int64_t delay_ns =
		add_stretch(thread, end, has_blocked,
			    account == NO_INDEX ? NULL : &thread->accounts->figures.items[account]);
	int64_t blocked_ns = end->time_ns - thread->last.time_ns - running_ns - delay_ns;

	if (!has_blocked)
		thread->explained_delay_ns += delay_ns - thread->open_delay_ns;
	else if (blocked_ns > 0 && thread->blocked.count < BLOCKED_STRETCH_LIMIT)
		VECTOR_PUSH(&thread->blocked, (struct blocked_stretch){account, blocked_ns});
	if (!thread->is_paused)
		thread->unread_ns += running_ns;
}

static bool can_follow(const struct marked_thread *thread, uint32_t kind, int64_t time_ns)
{
	if (time_ns < thread->last.time_ns || thread->is_paused != (kind == PERFBOARD_RESUME))
		return false;
	if (kind == PERFBOARD_BEGIN)
		return thread->calls.count < PERFBOARD_DEPTH;
	return kind == PERFBOARD_RESUME || thread->calls.count;
}

bool marked_thread_reach(struct marked_thread *thread, const struct marker *marker, int64_t from_ns)
{
	struct thread_stamp stamp = marker->stamp;

	/* One that was stamped just before the window may be logged only after a look in it. */
	if (thread->last.time_ns == from_ns && stamp.time_ns < from_ns)
		stamp.time_ns = from_ns;
	if (!can_follow(thread, marker->kind, stamp.time_ns))
		return false;
	if (thread->is_paused)
		thread->paused_ns += stamp.time_ns - thread->last.time_ns;
	if (thread->last.time_ns && stamp.time_ns >= from_ns) {
		enter_window(thread, stamp.time_ns, from_ns);
		book_stretch(thread, &stamp);
	}
	begin_stretch(thread, stamp);
	return true;
}

void marked_thread_pass(struct marked_thread *thread, const struct marker *marker, int64_t from_ns,
			bool was_read)
{
	struct region_call call = {.callee = NO_INDEX};
	bool counts = thread->last.time_ns >= from_ns;

	if (marker->kind == PERFBOARD_BEGIN) {
		call = region_accounts_call(thread->accounts, thread->number,
					    marked_thread_account(thread), marker);
		VECTOR_PUSH(&thread->calls, call);
		if (counts)
			count_call(thread->accounts->figures.items, &call);
	} else if (marker->kind == PERFBOARD_END) {
		call = thread->calls.items[--thread->calls.count];
	}
	if (counts && !was_read && call.callee != NO_INDEX && !call.is_recursive)
		thread->accounts->figures.items[call.callee].unread_edges++;
	if (was_read || thread->calls.count < thread->lowest_depth)
		thread->lowest_depth = thread->calls.count;
	thread->is_paused = marker->pauses;
}

/* Each wake-up since the last look gets an equal share of the delay that nothing else explains. */
static void share_delay(struct marked_thread *thread, int64_t delay_ns)
{
	size_t left = thread->blocked.count;

	VECTOR_EACH(stretch, &thread->blocked) {
		int64_t share_ns = MIN(delay_ns / (int64_t)left, stretch->blocked_ns);

		if (stretch->account != NO_INDEX)
			thread->accounts->figures.items[stretch->account].delayed_ns += share_ns;
		delay_ns -= share_ns;
		left--;
	}
	thread->open_delay_ns += delay_ns;
}

static void keep_sight(struct marked_thread *thread, const struct thread_sight *sight)
{
	const struct thread_stamp earlier = thread->was_seen ? thread->sight.stamp : thread->last;
	uint32_t *counts = thread->sight.stamp.counts;

	thread->sight = *sight;
	thread->was_seen = true;
	for (int i = 0; i < STAMP_COUNT; i++) {
		bool is_known = i < STAMP_VOLUNTARY_SWITCHES || sight->has_switches;

		if (!is_known || (int32_t)(counts[i] - earlier.counts[i]) < 0)
			counts[i] = earlier.counts[i];
	}
}

void marked_thread_see(struct marked_thread *thread, const struct thread_sight *sight,
		       int64_t weight_ns, bool is_in_stretch, int64_t from_ns)
{
	int64_t delay_ns = sight->queued_ns - thread->queued_ns - thread->explained_delay_ns;

	if (is_in_stretch) {
		enter_window(thread, sight->stamp.time_ns, from_ns);
		keep_sight(thread, sight);
		if (sight->is_blocked)
			thread->seen_ns[sight->reason] += weight_ns;
	}
	if (thread->knows_queued && sight->queued_ns >= 0 && delay_ns > 0)
		share_delay(thread, delay_ns);
	thread->knows_queued = sight->queued_ns >= 0;
	thread->queued_ns = sight->queued_ns;
	thread->explained_delay_ns = 0;
	thread->blocked.count = 0;
}

void marked_thread_catch_up(struct marked_thread *thread, struct recording_window window)
{
	if (thread->last.time_ns)
		enter_window(thread, window.until_ns, window.from_ns);
}

size_t marked_thread_cut(const struct marked_thread *thread, struct recording_window window,
			 struct region_figure_list *figures)
{
	uint32_t account = marked_thread_account(thread);
	int64_t end_ns = MAX(window.until_ns, thread->last.time_ns);
	size_t count = 0;

	if (thread->last.time_ns < window.from_ns)
		return 0;

	const struct thread_stamp end = presumed_stamp(thread, end_ns);

	if (account != NO_INDEX)
		add_stretch(thread, &end, true, &figures->items[account]);
	VECTOR_EACH(call, &thread->calls)
		count += cut_call(figures->items, call);
	return count;
}

void marked_thread_deinit(struct marked_thread *thread)
{
	vector_deinit(&thread->calls);
	vector_deinit(&thread->blocked);
}
