#include "agent/analyses/wait/ledger.h"

#include <sys/param.h>

#include "core/base/clock.h"

#define LONGEST_SHORT_WAIT_NS (20 * NS_PER_MS)

enum {
	/* Samples fall on a thread by chance, so a few periods without one mean nothing yet. */
	SLACK_PERIODS = 16,
	UNCLAIMED_SPAN_PERIODS = 4,
	UNCLAIMED_AT_EDGE_PERIODS = 2,
	SHARING_PASSES = 8,
};

struct ledger_thread *ledger_find(const struct ledger *ledger, uint32_t tid)
{
	uint32_t index = map_get(&ledger->thread_by_tid, tid);

	return index == NO_INDEX ? NULL : &ledger->threads.items[index];
}

/* In pieces, so that a timeline does not show it all at one moment. */
static void release_unclaimed(struct ledger *ledger, struct ledger_thread *thread, int64_t kept_ns)
{
	while (thread->unclaimed_ns > kept_ns) {
		int64_t length_ns =
			MIN(thread->unclaimed_ns, UNCLAIMED_SPAN_PERIODS * ledger->cpu_period_ns);

		VECTOR_PUSH(&ledger->spans,
			    (struct ledger_span){thread->booked_ns - thread->unclaimed_ns,
						 length_ns, thread->times.thread, THREAD_RUNNING,
						 UNSEEN_SITE, .region = thread->region});
		thread->unclaimed_ns -= length_ns;
	}
}

static void count_delay(struct ledger_thread *thread, int64_t whole_ns, bool is_continued)
{
	thread->times.delays += !is_continued;
	thread->times.longest_delay_ns = MAX(thread->times.longest_delay_ns, whole_ns);
}

static uint32_t stretch_of(struct ledger_thread *thread, const struct ledger_span *wait,
			   bool is_over)
{
	if (is_over && !wait->is_continued && wait->length_ns <= LONGEST_SHORT_WAIT_NS)
		return thread->ended_stretches + 1;
	thread->ended_stretches++;
	return NO_STRETCH;
}

/* Books the time up to `time_ns` to `state`; to nothing if that is THREAD_UNSURE. */
static void book_part(struct ledger *ledger, struct ledger_thread *thread, enum thread_state state,
		      int64_t time_ns, bool is_over)
{
	struct ledger_spans *out = thread->held.count ? &thread->held : &ledger->spans;
	struct ledger_span span = {
		.start_ns = thread->booked_ns,
		.length_ns = time_ns - thread->booked_ns,
		.row = thread->times.thread,
		.state = state,
		.site = thread->site,
		.is_continued = thread->booked_ns > thread->began_ns,
		.region = thread->region,
	};

	if (span.length_ns <= 0)
		return;
	thread->booked_ns = time_ns;
	*(state == THREAD_UNSURE ? &ledger->totals.unknown_ns : &ledger->totals.known_ns) +=
		span.length_ns;
	if (state != THREAD_RUNNING)
		span.stretch = stretch_of(thread, &span, is_over);
	if (state == THREAD_RUNNING) {
		thread->times.running_ns += span.length_ns;
		thread->unclaimed_ns += span.length_ns;
		release_unclaimed(ledger, thread, SLACK_PERIODS * ledger->cpu_period_ns);
	} else if (state == THREAD_RUNNABLE) {
		thread->times.runnable_ns += span.length_ns;
		count_delay(thread, time_ns - thread->began_ns, span.is_continued);
		VECTOR_PUSH(out, span);
	} else if (state == THREAD_BLOCKED) {
		thread->times.blocked_ns += span.length_ns;
		VECTOR_PUSH(out, span);
	}
}

static void book(struct ledger *ledger, struct ledger_thread *thread, enum thread_state state,
		 int64_t time_ns)
{
	book_part(ledger, thread, state, time_ns, true);
}

static void begin_state(struct ledger_thread *thread, enum thread_state state)
{
	thread->state = state;
	thread->began_ns = thread->booked_ns;
}

/* What a thread did while records were lost stays unknown, whatever is learnt after that. */
static void skip_gap(struct ledger *ledger, struct ledger_thread *thread, int64_t time_ns)
{
	if (thread->booked_ns >= ledger->blind_until_ns)
		return;
	book(ledger, thread, THREAD_UNSURE, MIN(time_ns, ledger->blind_until_ns));
	begin_state(thread, THREAD_UNSURE);
}

/* For an event that can only follow `state`. Returns false if it falls in a gap. */
static bool infer(struct ledger *ledger, struct ledger_thread *thread, enum thread_state state,
		  int64_t time_ns)
{
	if (thread->state != THREAD_UNSURE)
		return true;
	if (time_ns < ledger->blind_until_ns)
		return false;
	skip_gap(ledger, thread, time_ns);
	if (state != thread->presumed)
		begin_state(thread, state);
	thread->state = state;
	return true;
}

/* An event was missed, so nothing is known of the time since the last one. */
static void book_mismatch(struct ledger *ledger, struct ledger_thread *thread, int64_t time_ns)
{
	ledger->totals.mismatches++;
	book(ledger, thread, THREAD_UNSURE, time_ns);
}

static bool see_running(struct ledger *ledger, struct ledger_thread *thread, int64_t time_ns)
{
	if (!infer(ledger, thread, THREAD_RUNNING, time_ns))
		return false;
	if (thread->state != THREAD_RUNNING) {
		book_mismatch(ledger, thread, time_ns);
		begin_state(thread, THREAD_RUNNING);
		thread->site = UNSEEN_SITE;
	}
	book(ledger, thread, THREAD_RUNNING, time_ns);
	return true;
}

void ledger_note_site(struct ledger *ledger, struct ledger_thread *thread, struct wait_site site,
		      int64_t time_ns)
{
	if (see_running(ledger, thread, time_ns))
		thread->site = site;
}

void ledger_switch_out(struct ledger *ledger, struct ledger_thread *thread, bool is_preempted,
		       int64_t time_ns)
{
	if (see_running(ledger, thread, time_ns))
		begin_state(thread, is_preempted ? THREAD_RUNNABLE : THREAD_BLOCKED);
}

void ledger_wake(struct ledger *ledger, struct ledger_thread *thread, int64_t time_ns)
{
	/* A thread can be woken before it has left the CPU, and one wake-up can be told twice. */
	if (!infer(ledger, thread, THREAD_BLOCKED, time_ns) || thread->state != THREAD_BLOCKED)
		return;
	book(ledger, thread, THREAD_BLOCKED, time_ns);
	begin_state(thread, THREAD_RUNNABLE);
}

void ledger_switch_in(struct ledger *ledger, struct ledger_thread *thread, int64_t time_ns)
{
	bool was_ready = ledger->sees_wakeups || thread->presumed == THREAD_RUNNING;
	size_t span_count = ledger->spans.count;

	if (!infer(ledger, thread, was_ready ? THREAD_RUNNABLE : THREAD_BLOCKED, time_ns))
		return;
	if (thread->state == THREAD_RUNNING)
		book_mismatch(ledger, thread, time_ns);
	else
		book(ledger, thread, thread->state, time_ns);
	if (thread->state == THREAD_RUNNABLE)
		thread->delayed_ns += thread->booked_ns - thread->began_ns;
	thread->unseen_wakeups += thread->state == THREAD_BLOCKED;
	/* Once one is held, the later ones are held behind it. */
	if (thread->state == THREAD_BLOCKED && ledger->holds_waits &&
	    ledger->spans.count > span_count)
		VECTOR_PUSH(&thread->held, ledger->spans.items[--ledger->spans.count]);
	begin_state(thread, THREAD_RUNNING);
	thread->site = UNSEEN_SITE;
}

void ledger_cross_edge(struct ledger *ledger, struct ledger_thread *thread, uint32_t region,
		       int64_t time_ns)
{
	int64_t period_ns = ledger->cpu_period_ns;

	if (region == thread->region)
		return;
	if (thread->state == THREAD_UNSURE || thread->state == THREAD_RUNNING)
		see_running(ledger, thread, time_ns);
	/* What is unclaimed after a long stay is that region's. After a short one it may be chance.
	 */
	if (time_ns - thread->region_since_ns >= UNCLAIMED_SPAN_PERIODS * period_ns &&
	    thread->unclaimed_ns > UNCLAIMED_AT_EDGE_PERIODS * period_ns)
		release_unclaimed(ledger, thread, 0);
	thread->region = region;
	thread->region_since_ns = time_ns;
}

int64_t ledger_claim_cpu(struct ledger *ledger, struct ledger_thread *thread, int64_t period_ns,
			 int64_t time_ns)
{
	/* The timer also fires within a switch, on either side of its record. */
	if (thread->state == THREAD_UNSURE || thread->state == THREAD_RUNNING) {
		if (!see_running(ledger, thread, time_ns))
			return period_ns;
	}

	int64_t weight = MIN(period_ns, thread->unclaimed_ns);

	thread->unclaimed_ns -= weight;
	return weight;
}

static void split_blocked(struct ledger *ledger, struct ledger_thread *thread,
			  struct ledger_span blocked, int64_t delay_ns)
{
	struct ledger_span runnable = blocked;

	/* Some of it stays, as the sign that the thread did block. */
	runnable.length_ns = MIN(delay_ns, blocked.length_ns - 1);
	blocked.length_ns -= runnable.length_ns;
	VECTOR_PUSH(&ledger->spans, blocked);
	if (!runnable.length_ns)
		return;
	runnable.start_ns += blocked.length_ns;
	runnable.state = THREAD_RUNNABLE;
	runnable.is_continued = false;
	VECTOR_PUSH(&ledger->spans, runnable);
	thread->times.blocked_ns -= runnable.length_ns;
	thread->times.runnable_ns += runnable.length_ns;
	thread->delayed_ns += runnable.length_ns;
	count_delay(thread, runnable.length_ns, false);
}

/* Each wake-up gets an equal share, and what a short wait has no room for goes to the others. */
static int64_t share_of_delay(const struct ledger_spans *spans, int64_t delay_ns)
{
	int64_t share_ns = 0;

	for (int pass = 0; pass < SHARING_PASSES; pass++) {
		int64_t left_ns = delay_ns;
		int64_t with_room = 0;

		VECTOR_EACH(span, spans) {
			if (span->state != THREAD_BLOCKED)
				continue;
			left_ns -= MIN(share_ns, span->length_ns - 1);
			with_room += share_ns < span->length_ns - 1;
		}
		if (!with_room || left_ns < with_room)
			break;
		share_ns += left_ns / with_room;
	}
	return share_ns;
}

void ledger_settle(struct ledger *ledger, struct ledger_thread *thread, int64_t delay_ns)
{
	int64_t share_ns = share_of_delay(&thread->held, delay_ns);

	VECTOR_EACH(span, &thread->held) {
		if (span->state == THREAD_BLOCKED)
			split_blocked(ledger, thread, *span, share_ns);
		else
			VECTOR_PUSH(&ledger->spans, *span);
	}
	thread->held.count = 0;
}

static void book_open_state(struct ledger *ledger, struct ledger_thread *thread, int64_t time_ns)
{
	if (thread->state == THREAD_UNSURE)
		skip_gap(ledger, thread, time_ns);
	book_part(ledger, thread, thread->state == THREAD_UNSURE ? thread->presumed : thread->state,
		  time_ns, false);
}

static void cut_thread(struct ledger *ledger, struct ledger_thread *thread, int64_t time_ns)
{
	ledger_settle(ledger, thread, 0);
	book_open_state(ledger, thread, time_ns);
	ledger->totals.delays += (uint64_t)thread->times.delays;
	ledger->totals.runnable_ns += thread->times.runnable_ns;
	thread->times.to_ns = thread->booked_ns;
	if (thread->times.to_ns > thread->times.from_ns)
		VECTOR_PUSH(&ledger->times, thread->times);
	thread->times = (struct thread_time){thread->times.thread, thread->booked_ns};
}

void ledger_cut(struct ledger *ledger, int64_t time_ns)
{
	VECTOR_EACH(thread, &ledger->threads)
		cut_thread(ledger, thread, time_ns);
}

void ledger_note_gap(struct ledger *ledger, int64_t from_ns, int64_t to_ns)
{
	VECTOR_EACH(thread, &ledger->threads) {
		ledger_settle(ledger, thread, 0);
		book_open_state(ledger, thread, from_ns);
		thread->has_delay_baseline = false;
		begin_state(thread, THREAD_UNSURE);
		thread->presumed = THREAD_UNSURE;
		thread->site = UNSEEN_SITE;
	}
	ledger->blind_until_ns = MAX(ledger->blind_until_ns, to_ns);
}

void ledger_leave(struct ledger *ledger, struct ledger_thread *thread, int64_t time_ns)
{
	uint32_t tid = thread->tid;

	cut_thread(ledger, thread, time_ns);
	ledger->totals.unseen_wakeups += thread->unseen_wakeups;
	release_unclaimed(ledger, thread, 0);
	vector_deinit(&thread->held);
	*thread = ledger->threads.items[--ledger->threads.count];
	map_put(&ledger->thread_by_tid, thread->tid, (uint32_t)(thread - ledger->threads.items));
	map_remove(&ledger->thread_by_tid, tid);
}

struct ledger_thread *ledger_enter(struct ledger *ledger, struct thread_identity identity,
				   enum thread_state state, int64_t time_ns)
{
	uint32_t earlier = map_get(&ledger->thread_by_tid, identity.tid);
	const struct ledger_thread thread = {
		.pid = identity.pid,
		.tid = identity.tid,
		.state = time_ns < ledger->blind_until_ns ? THREAD_UNSURE : state,
		.began_ns = time_ns,
		.booked_ns = time_ns,
		.site = UNSEEN_SITE,
		.sampled_stack = NO_INDEX,
		.region = NO_INDEX,
		.region_since_ns = time_ns,
		.times = {.thread = identity.row, .from_ns = time_ns},
	};

	if (earlier != NO_INDEX)
		ledger_leave(ledger, &ledger->threads.items[earlier], time_ns);
	map_put(&ledger->thread_by_tid, identity.tid,
		(uint32_t)VECTOR_PUSH(&ledger->threads, thread));
	return &VECTOR_LAST(&ledger->threads);
}

void ledger_close(struct ledger *ledger, int64_t time_ns)
{
	while (ledger->threads.count)
		ledger_leave(ledger, &VECTOR_LAST(&ledger->threads), time_ns);
}

void ledger_deinit(struct ledger *ledger)
{
	VECTOR_EACH(thread, &ledger->threads)
		vector_deinit(&thread->held);
	vector_deinit(&ledger->threads);
	map_deinit(&ledger->thread_by_tid);
	vector_deinit(&ledger->spans);
	vector_deinit(&ledger->times);
}
