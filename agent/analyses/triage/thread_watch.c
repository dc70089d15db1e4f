#include "agent/analyses/triage/thread_watch.h"

#include <string.h>

#include "agent/meter/statistics_file.h"
#include "agent/process/process_snapshot.h"
#include "agent/process/process_stat.h"
#include "agent/waiting/blocked_thread.h"
#include "core/base/clock.h"
#include "core/base/map.h"
#include "core/base/memory.h"

/* A thread that has not run for this long is taken to be blocked until its books move. */
#define RESTLESS_NS (500 * NS_PER_MS)

enum {
	/* A new thread may end before the next reading, so these looks read its switches too. */
	YOUNG_LOOKS = 8,
	FUTEX_TIMEOUT_ARGUMENT = 3
};

enum thread_file {
	FILE_SCHEDSTAT,
	FILE_STAT,
	FILE_STATUS,
	FILE_CHILDREN,
	FILE_COUNT
};

/* The columns of schedstat. */
enum book {
	BOOK_RUNNING,
	BOOK_QUEUED,
	BOOK_TURNS,
	BOOK_COUNT
};

enum thread_state {
	STATE_READY,
	STATE_BLOCKED,
	STATE_ZOMBIE,
	STATE_GONE
};

struct watched_thread {
	pid_t tid;
	struct task_file files[FILE_COUNT];
	enum thread_state state;
	enum thread_state state_before; /* at the look before */
	uint32_t looks;
	bool is_old;	    /* its first figures are only a start */
	bool has_run;	    /* since the last reading */
	bool lived_through; /* it was there at the last reading */
	int64_t ran_at_ns;
	int64_t books[BOOK_COUNT];
	int64_t voluntary_switches;
	int64_t involuntary_switches;
	struct thread_account account;
};

static const char *read_file(const struct thread_watch *watch, struct watched_thread *thread,
			     struct look *look, enum thread_file file)
{
	static const char *const names[FILE_COUNT] = {"schedstat", "stat", "status", "children"};

	return task_file_read(look->files, &thread->files[file], watch->pid, thread->tid,
			      names[file]);
}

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

/* A figure can fall when a thread calls exec, and takes over the id of the main one. */
static int64_t take_growth(const struct watched_thread *thread, int64_t *kept, int64_t now)
{
	int64_t growth = thread->is_old || now < *kept ? 0 : now - *kept;

	*kept = now;
	return growth;
}

/* Returns whether the thread has run. */
static bool read_books(struct thread_watch *watch, struct watched_thread *thread, struct look *look)
{
	int64_t books[BOOK_COUNT];

	if (!look->has_schedstat)
		return true;
	if (statistics_columns(read_file(watch, thread, look, FILE_SCHEDSTAT), books, BOOK_COUNT) <
	    BOOK_COUNT) {
		thread->state = STATE_GONE;
		return false;
	}

	bool has_run = memcmp(books, thread->books, sizeof(books)) != 0;
	int64_t running_ns = take_growth(thread, &thread->books[BOOK_RUNNING], books[BOOK_RUNNING]);
	int64_t queued_ns = take_growth(thread, &thread->books[BOOK_QUEUED], books[BOOK_QUEUED]);

	thread->books[BOOK_TURNS] = books[BOOK_TURNS];
	watch->explained_ns += running_ns;
	look->tally->running_ns += running_ns;
	look->tally->queued_ns += queued_ns;
	thread->account.unsettled_ns -= running_ns + queued_ns;
	return has_run;
}

static void read_status(struct thread_watch *watch, struct watched_thread *thread,
			struct look *look)
{
	const char *text = read_file(watch, thread, look, FILE_STATUS);
	int64_t voluntary = statistics_number(text, "voluntary_ctxt_switches");
	int64_t involuntary = statistics_number(text, "nonvoluntary_ctxt_switches");
	int64_t resident_bytes = statistics_number(text, "VmRSS");

	if (voluntary < 0 || involuntary < 0)
		return;
	voluntary = take_growth(thread, &thread->voluntary_switches, voluntary);
	look->found_change |= voluntary > 0;
	look->tally->voluntary_switches += voluntary;
	look->tally->involuntary_switches +=
		take_growth(thread, &thread->involuntary_switches, involuntary);
	/* To end is a switch too. */
	thread->account.may_have_blocked |= voluntary > (thread->state == STATE_ZOMBIE);
	if (resident_bytes < 0)
		return;
	watch->resident_bytes = resident_bytes;
	watch->swapped_bytes = statistics_number(text, "VmSwap");
	watch->peak_bytes = statistics_number(text, "VmHWM");
}

static void read_affinity(const struct watched_thread *thread, struct look *look)
{
	struct affinity own;

	if (sched_getaffinity(thread->tid, sizeof(own), own.parts) == 0)
		CPU_OR_S(sizeof(own), look->affinity.parts, look->affinity.parts, own.parts);
}

static enum thread_state read_state(const struct thread_watch *watch, struct watched_thread *thread,
				    struct look *look)
{
	struct process_stat stat;

	if (!process_stat_parse(read_file(watch, thread, look, FILE_STAT), &stat))
		return STATE_GONE;
	if (stat.state == 'R')
		return STATE_READY;
	return stat.state == 'Z' || stat.state == 'X' ? STATE_ZOMBIE : STATE_BLOCKED;
}

/* A thread that has woken meanwhile most likely waited for what it did before. */
static void read_cause(const struct thread_watch *watch, struct watched_thread *thread,
		       struct look *look)
{
	struct blocked_thread blocked = {.cause.reason = REASON_UNKNOWN};

	look->found_change = true;
	if (look->wants_causes && !watch->is_closed &&
	    !blocked_thread_read((uint32_t)watch->pid, (uint32_t)thread->tid, &blocked)) {
		if (thread->account.has_cause)
			return;
		thread->state = STATE_READY;
		return;
	}
	look->found_denial |= watch->is_closed || blocked.denial;
	thread->account.blockage = (struct blockage){
		blocked.cause,
		blocked.futex_addr && blocked.call.arguments[FUTEX_TIMEOUT_ARGUMENT]};
	thread->account.has_cause = true;
}

static bool is_resting(const struct watched_thread *thread, const struct look *look)
{
	return thread->looks && thread->state != STATE_READY &&
	       look->time_ns - thread->ran_at_ns >= RESTLESS_NS;
}

static void read_thread(struct thread_watch *watch, struct watched_thread *thread,
			struct look *look)
{
	/* A running thread's books move only at the scheduler's ticks. */
	bool has_run = read_books(watch, thread, look) || thread->state == STATE_READY;

	if (thread->state == STATE_GONE)
		return;
	/* A pool of new threads that go straight to sleep need not be read again. */
	if (has_run)
		thread->ran_at_ns = thread->looks ? look->time_ns : look->time_ns - RESTLESS_NS;
	if (!is_resting(thread, look))
		thread->state = read_state(watch, thread, look);
	thread->has_run |= has_run;
	if (thread->state == STATE_BLOCKED && (has_run || !thread->account.has_cause))
		read_cause(watch, thread, look);
	/* The main thread inherits the children of one that ends. */
	if (look->wants_children && (has_run || (thread->tid == watch->pid && watch->needs_list)))
		number_list_append_ids(read_file(watch, thread, look, FILE_CHILDREN),
				       &look->children);
	if (has_run && thread->looks < YOUNG_LOOKS && !look->is_reading)
		read_status(watch, thread, look);
}

static void read_threads(struct thread_watch *watch, struct look *look, int64_t cpu_ns)
{
	VECTOR_EACH(thread, &watch->threads) {
		(*thread)->state_before = (*thread)->state;
		if (!is_resting(*thread, look))
			read_thread(watch, *thread, look);
	}
	if (cpu_ns <= watch->explained_ns)
		return;
	VECTOR_EACH(thread, &watch->threads) {
		if (is_resting(*thread, look))
			read_thread(watch, *thread, look);
	}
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
		read_status(watch, thread, look);
	if (thread->state >= STATE_ZOMBIE) {
		thread->has_run = false;
		return;
	}
	if (thread->has_run)
		read_affinity(thread, look);
	time_tally_close_account(look->tally, &thread->account, thread->lived_through);
	thread->has_run = false;
	thread->lived_through = true;
}

static void close_files(struct watched_thread *thread, struct task_files *files,
			enum thread_file first)
{
	for (int file = first; file < FILE_COUNT; file++)
		task_file_close(files, &thread->files[file]);
}

static void destroy_thread(struct watched_thread *thread, struct task_files *files)
{
	close_files(thread, files, FILE_SCHEDSTAT);
	free(thread);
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
			destroy_thread(thread, look->files);
			continue;
		}
		if (look->is_reading)
			finish_interval(watch, thread, look);
		if (is_resting(thread, look))
			close_files(thread, look->files, FILE_STAT);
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
		read_books(watch, thread, look);
		thread->state = STATE_ZOMBIE;
		read_affinity(thread, look);
		read_status(watch, thread, look);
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
		destroy_thread(*thread, files);
	vector_deinit(&watch->threads);
	*watch = (struct thread_watch){.pid = watch->pid};
}
