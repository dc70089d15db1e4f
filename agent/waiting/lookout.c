#include "agent/waiting/lookout.h"

#include "agent/waiting/poller.h"
#include "core/base/clock.h"
#include "core/base/memory.h"

/* A thread that has blocked within so much time will probably do so again. */
#define ACTIVE_FOR_NS (100 * NS_PER_MS)

/* A wait that was not seen is kept for so long, since a like one may yet be. */
#define HOLD_NS (300 * NS_PER_MS)

/* The stack of a thread that may not be looked into. Only its reason is known. */
#define CLOSED_STACK (NO_INDEX - 1)

enum {
	STACK_BYTES = 64 * 1024,
	/* A wait that goes on needs only its first glimpses; this is for one that is never cut. */
	GLIMPSE_LIMIT = 1 << 14,
};

struct followed_thread {
	struct thread_identity identity; /* only its row, unless it has been in the ledger */
	enum poll_need need;
	int64_t blocked_ns; /* when it was last known to block */
	int64_t asked_ns;   /* for a single look */
	int64_t seen_ns;
	struct wait_identity slots[SIGHTING_SLOT_COUNT];
	uint32_t filled_slots; /* a bit for each */
	struct wait_history history;
};

struct lookout {
	struct lookout_setup setup;
	struct poller *poller; /* NULL until there is a thread to look at */
	struct sighting_list sightings;
	size_t next_sighting;
	VECTOR(struct followed_thread) threads;
	struct map thread_by_row;
	struct lookout_totals totals;
};

struct lookout *lookout_create(struct lookout_setup setup)
{
	struct lookout *lookout = NEW(struct lookout);

	lookout->setup = setup;
	return lookout;
}

void lookout_destroy(struct lookout *lookout)
{
	if (!lookout)
		return;
	poller_destroy(lookout->poller);
	sighting_list_deinit(&lookout->sightings);
	VECTOR_EACH(thread, &lookout->threads)
		wait_history_deinit(&thread->history);
	vector_deinit(&lookout->threads);
	map_deinit(&lookout->thread_by_row);
	free(lookout);
}

static struct followed_thread *follow(struct lookout *lookout, uint32_t row)
{
	uint32_t index = map_get(&lookout->thread_by_row, row);

	if (index == NO_INDEX) {
		index = (uint32_t)VECTOR_PUSH(&lookout->threads,
					      (struct followed_thread){.identity.row = row});
		map_put(&lookout->thread_by_row, row, index);
	}
	return &lookout->threads.items[index];
}

static void note_denial(struct lookout *lookout, const struct sighting *sighting)
{
	int code = sighting->thread.denial ? sighting->thread.denial : sighting->stack_denial;

	if (!code || lookout->totals.denial.code)
		return;
	lookout->totals.denial = denial_examine(sighting->pid, code, !sighting->thread.denial);
}

static struct wait_identity identify(struct lookout *lookout, const struct sighting *sighting)
{
	const struct blocked_thread *thread = &sighting->thread;
	struct live_process *process =
		process_table_thread(lookout->setup.processes, sighting->pid, sighting->tid)
			->process;
	struct wait_identity identity = {
		CLOSED_STACK, clue_table_from_sighting(lookout->setup.clues, process, sighting)};
	const struct arch *arch = lookout->setup.walker->table.arch;
	struct registers registers = {.pc = thread->pc};

	note_denial(lookout, sighting);
	if (thread->denial)
		return identity;
	arch_write_system_call(arch, &thread->call, &registers);
	registers.values[arch->stack_pointer] = thread->stack_pointer;
	identity.stack =
		stack_walker_walk_blocked(lookout->setup.walker, process, registers,
					  cursor_over(sighting->stack, sighting->stack_size));
	return identity;
}

static void handle(struct lookout *lookout, const struct sighting *sighting)
{
	const struct ledger_thread *booked = ledger_find(lookout->setup.ledger, sighting->tid);

	if (!booked || booked->pid != sighting->pid)
		return;

	struct followed_thread *thread = follow(lookout, booked->times.thread);
	struct glimpse glimpse = {sighting->from_ns,
				  sighting->to_ns,
				  thread->slots[sighting->slot],
				  .is_guess = sighting->kind == SIGHTING_ALIKE,
				  .is_of_stop = sighting->thread.hint == HINT_STOPPED,
				  .needs_proof = sighting->kind == SIGHTING_UNPROVEN};

	if (sighting->kind == SIGHTING_NEW || sighting->kind == SIGHTING_UNPROVEN)
		glimpse.identity = identify(lookout, sighting);
	else if (!(thread->filled_slots >> sighting->slot & 1))
		return;
	if (sighting->kind == SIGHTING_NEW) {
		thread->slots[sighting->slot] = glimpse.identity;
		thread->filled_slots |= 1U << sighting->slot;
	}
	thread->seen_ns = sighting->to_ns;
	if (thread->history.glimpses.count < GLIMPSE_LIMIT)
		VECTOR_PUSH(&thread->history.glimpses, glimpse);
}

void lookout_catch_up(struct lookout *lookout, int64_t time_ns)
{
	struct sighting_list *sightings = &lookout->sightings;

	poller_take(lookout->poller, sightings);
	for (; lookout->next_sighting < sightings->count; lookout->next_sighting++) {
		struct sighting *sighting = &sightings->items[lookout->next_sighting];

		if (sighting->to_ns > time_ns)
			break;
		handle(lookout, sighting);
		sighting_deinit(sighting);
	}
	if (lookout->next_sighting > sightings->count / 2) {
		VECTOR_DROP_FRONT(sightings, lookout->next_sighting);
		lookout->next_sighting = 0;
	}
}

static void watch(struct lookout *lookout, struct followed_thread *thread, enum poll_need need)
{
	if (need == thread->need)
		return;
	if (!lookout->poller)
		lookout->poller = poller_create(STACK_BYTES);
	poller_watch(lookout->poller, thread->identity.pid, thread->identity.tid, need);
	thread->need = need == POLL_ONCE ? POLL_NEVER : need;
}

static bool may_be_blocked(const struct ledger_thread *booked)
{
	return booked->state == THREAD_BLOCKED || booked->state == THREAD_UNSURE;
}

/*
 * The ledger is some milliseconds behind, so a short wait is over before it is heard of. A thread
 * that blocks often is therefore looked at whatever its state was.
 */
static enum poll_need need_of(struct followed_thread *thread, const struct ledger_thread *booked,
			      int64_t now_ns)
{
	if (may_be_blocked(booked) && booked->began_ns > thread->blocked_ns)
		thread->blocked_ns = booked->began_ns;
	if (booked->held.count || thread->need == POLL_NEVER)
		thread->blocked_ns = now_ns;
	if (booked->state == THREAD_BLOCKED && thread->seen_ns < booked->began_ns)
		return POLL_OFTEN;
	return now_ns - thread->blocked_ns < ACTIVE_FOR_NS ? POLL_OFTEN : POLL_SELDOM;
}

static void direct_thread(struct lookout *lookout, const struct ledger_thread *booked,
			  int64_t now_ns)
{
	bool is_sampled = lookout->setup.samples_switches;

	if (is_sampled && (!may_be_blocked(booked) || booked->site.stack != NO_INDEX))
		return;

	struct followed_thread *thread = follow(lookout, booked->times.thread);

	thread->identity = (struct thread_identity){booked->pid, booked->tid, booked->times.thread};
	if (!is_sampled) {
		watch(lookout, thread, need_of(thread, booked, now_ns));
	} else if (thread->asked_ns <= booked->began_ns) {
		thread->asked_ns = now_ns;
		watch(lookout, thread, POLL_ONCE);
	}
}

static bool has_left(const struct lookout *lookout, const struct followed_thread *thread)
{
	const struct ledger_thread *booked =
		ledger_find(lookout->setup.ledger, thread->identity.tid);

	return !booked || booked->times.thread != thread->identity.row;
}

void lookout_direct(struct lookout *lookout, int64_t now_ns)
{
	/* These come first, as a thread goes on under its id with a new row after an exec. */
	VECTOR_EACH(thread, &lookout->threads) {
		if (has_left(lookout, thread))
			watch(lookout, thread, POLL_NEVER);
	}
	VECTOR_EACH(booked, &lookout->setup.ledger->threads)
		direct_thread(lookout, booked, now_ns);
}

void lookout_add(struct lookout *lookout, struct ledger_span span)
{
	struct followed_thread *thread = follow(lookout, span.row);

	if (span.state == THREAD_BLOCKED && !span.is_continued &&
	    span.start_ns > thread->blocked_ns)
		thread->blocked_ns = span.start_ns;
	VECTOR_PUSH(&thread->history.spans, span);
}

static void forget(struct lookout *lookout, size_t index)
{
	struct followed_thread *thread = &lookout->threads.items[index];
	uint32_t row = thread->identity.row;

	watch(lookout, thread, POLL_NEVER);
	wait_history_deinit(&thread->history);
	*thread = lookout->threads.items[--lookout->threads.count];
	map_put(&lookout->thread_by_row, thread->identity.row, (uint32_t)index);
	map_remove(&lookout->thread_by_row, row);
}

void lookout_take(struct lookout *lookout, int64_t now_ns, struct ledger_spans *out)
{
	size_t first = out->count;
	const struct settling settling = {
		.until_ns = now_ns - HOLD_NS,
		.may_estimate = !lookout->setup.samples_switches,
		.out = out,
		.totals = &lookout->totals.blocked,
	};

	for (size_t i = lookout->threads.count; i--;) {
		struct followed_thread *thread = &lookout->threads.items[i];

		wait_history_settle(&thread->history, settling);
		if (!thread->history.spans.count && has_left(lookout, thread))
			forget(lookout, i);
	}
	for (size_t i = first; i < out->count; i++) {
		if (out->items[i].site.stack == CLOSED_STACK)
			out->items[i].site.stack = NO_INDEX;
	}
}

const struct lookout_totals *lookout_totals(const struct lookout *lookout)
{
	return &lookout->totals;
}
