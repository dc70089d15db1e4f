#include "agent/analyses/triage/thread_watch.h"

#include "agent/analyses/triage/watched_thread.h"
#include "agent/process/process_snapshot.h"
#include "core/base/map.h"
#include "core/base/memory.h"

void thread_watch_list(struct thread_watch *watch, bool are_old)
{
	AUTO_VECTOR struct number_list tids = {0};
	AUTO(map) struct map known = {0};

	VECTOR_EACH(thread, &watch->threads)
		map_put(&known, (uint64_t)(*thread)->tid, 0);
	process_list_threads(watch->pid, &tids);
	VECTOR_EACH(tid, &tids) {
		if (map_get(&known, *tid) != NO_INDEX)
			continue;

		struct watched_thread *thread = NEW(struct watched_thread);

		*thread = (struct watched_thread){.tid = (pid_t)*tid, .is_old = are_old};
		VECTOR_PUSH(&watch->threads, thread);
	}
	watch->needs_list = false;
}

/* One may have taken the place of one that has ended, and then their number is the same. */
static void read_successors(struct thread_watch *watch, struct look *look)
{
	size_t known = watch->threads.count;
	bool has_end = false;

	VECTOR_EACH(thread, &watch->threads)
		has_end |= (*thread)->state == STATE_GONE;
	if (!has_end)
		return;
	thread_watch_list(watch, false);
	for (size_t i = known; i < watch->threads.count; i++)
		watched_thread_read(watch, watch->threads.items[i], look);
}

/* A process's exit wakes all of its threads, whose books stand still until they get a CPU. */
static void read_survivors(struct thread_watch *watch, struct look *look)
{
	bool main_has_ended = false;

	VECTOR_EACH(thread, &watch->threads)
		main_has_ended |= (*thread)->tid == watch->pid &&
				  (*thread)->state == STATE_ZOMBIE &&
				  (*thread)->state_before != STATE_ZOMBIE;
	if (!main_has_ended)
		return;
	VECTOR_EACH(thread, &watch->threads) {
		if ((*thread)->state != STATE_BLOCKED)
			continue;
		(*thread)->state = STATE_READY;
		watched_thread_read(watch, *thread, look);
	}
}

static void read_threads(struct thread_watch *watch, struct look *look, int64_t cpu_ns)
{
	VECTOR_EACH(thread, &watch->threads) {
		(*thread)->state_before = (*thread)->state;
		if (!watched_thread_is_resting(*thread, look))
			watched_thread_read(watch, *thread, look);
	}

	bool is_explained = cpu_ns <= watch->explained_ns;

	for (size_t i = 0; !is_explained && i < watch->threads.count; i++) {
		struct watched_thread *thread = watch->threads.items[i];

		if (thread->state != STATE_GONE && watched_thread_is_resting(thread, look))
			watched_thread_read(watch, thread, look);
	}
	read_survivors(watch, look);
	read_successors(watch, look);
	/* The rest is of threads that have ended. */
	if (cpu_ns > watch->explained_ns)
		watch->explained_ns = cpu_ns;
}

/* On average a thread begins, and ends, halfway between two looks. */
static int64_t time_lived_ns(const struct watched_thread *thread, const struct look *look)
{
	if (!thread->looks)
		return thread->is_old ? 0 : look->since_last_ns / 2;
	return look->since_last_ns;
}

static void end_account(struct watched_thread *thread, struct look *look)
{
	if (thread->account.has_cause)
		time_tally_settle(look->tally, &thread->account);
	thread->account = (struct thread_account){0};
}

static void count_thread(struct thread_watch *watch, struct watched_thread *thread,
			 struct look *look)
{
	bool was_blocked = thread->state_before == STATE_BLOCKED;

	thread->account.may_have_blocked |= was_blocked;
	if (thread->state >= STATE_ZOMBIE) {
		thread->account.unsettled_ns += was_blocked ? look->since_last_ns / 2 : 0;
		end_account(thread, look);
		return;
	}
	if (look->has_schedstat || thread->state == STATE_BLOCKED)
		thread->account.unsettled_ns += time_lived_ns(thread, look);
	if (thread->state == STATE_BLOCKED)
		time_tally_count_blocked(look->tally, &thread->account, thread->account.blockage);
	else
		time_tally_count_ready(look->tally);
	watch->living++;
}

static void finish_interval(struct thread_watch *watch, struct watched_thread *thread,
			    struct look *look)
{
	/* A process's memory can be taken from it while it sleeps. */
	if (thread->has_run || (look->is_thorough && watch->living == 1))
		watched_thread_read_status(watch, thread, look);
	if (thread->state >= STATE_ZOMBIE) {
		thread->has_run = false;
		return;
	}
	if (thread->has_run)
		watched_thread_read_affinity(thread, look);
	time_tally_close_account(look->tally, &thread->account, thread->lived_through);
	thread->has_run = false;
	thread->lived_through = true;
}

void thread_watch_look(struct thread_watch *watch, struct look *look, int64_t cpu_ns)
{
	size_t kept = 0;

	read_threads(watch, look, cpu_ns);
	watch->living = 0;
	VECTOR_EACH(slot, &watch->threads) {
		struct watched_thread *thread = *slot;

		count_thread(watch, thread, look);
		if (thread->state == STATE_GONE) {
			watch->needs_list = look->found_change = look->found_end = true;
			watched_thread_destroy(thread, look->files);
			continue;
		}
		if (look->is_reading)
			finish_interval(watch, thread, look);
		if (watched_thread_is_resting(thread, look))
			watched_thread_close_files(thread, look->files, FILE_STAT);
		look->found_change |= !thread->looks;
		thread->looks += thread->looks < YOUNG_LOOKS;
		thread->is_old = false;
		watch->threads.items[kept++] = thread;
	}
	watch->threads.count = kept;
}

void thread_watch_take_last(struct thread_watch *watch, struct look *look)
{
	VECTOR_EACH(slot, &watch->threads) {
		struct watched_thread *thread = *slot;

		if (thread->tid != watch->pid)
			continue;
		thread->account.may_have_blocked |= thread->state == STATE_BLOCKED;
		if (thread->state < STATE_ZOMBIE && look->has_schedstat)
			thread->account.unsettled_ns += time_lived_ns(thread, look);
		watched_thread_read_books(watch, thread, look);
		thread->state = STATE_ZOMBIE;
		watched_thread_read_affinity(thread, look);
		watched_thread_read_status(watch, thread, look);
		time_tally_close_account(look->tally, &thread->account, false);
		thread->account = (struct thread_account){0};
	}
}

void thread_watch_restart(struct thread_watch *watch, bool keeps_causes)
{
	VECTOR_EACH(slot, &watch->threads) {
		struct watched_thread *thread = *slot;

		thread->account.unsettled_ns = 0;
		thread->ran_at_ns = -RESTLESS_NS;
		if (keeps_causes)
			continue;
		thread->account = (struct thread_account){0};
		thread->state = STATE_READY;
	}
}

void thread_watch_end(struct thread_watch *watch, struct look *look)
{
	VECTOR_EACH(slot, &watch->threads) {
		look->found_end |= (*slot)->state != STATE_ZOMBIE;
		(*slot)->state_before = (*slot)->state;
		(*slot)->state = STATE_GONE;
		count_thread(watch, *slot, look);
	}
	look->found_change = true;
}

void thread_watch_deinit(struct thread_watch *watch, struct task_files *files)
{
	VECTOR_EACH(thread, &watch->threads)
		watched_thread_destroy(*thread, files);
	vector_deinit(&watch->threads);
	*watch = (struct thread_watch){.pid = watch->pid};
}
