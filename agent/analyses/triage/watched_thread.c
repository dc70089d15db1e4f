#include "agent/analyses/triage/watched_thread.h"

#include <string.h>

#include "agent/meter/statistics_file.h"
#include "agent/process/process_stat.h"
#include "agent/waiting/blocked_thread.h"

enum {
	FUTEX_TIMEOUT_ARGUMENT = 3
};

static const char *read_file(const struct thread_watch *watch, struct watched_thread *thread,
			     struct look *look, enum thread_file file)
{
	static const char *const names[FILE_COUNT] = {"schedstat", "stat", "status", "children"};

	return task_file_read(look->files, &thread->files[file], watch->pid, thread->tid,
			      names[file]);
}

/* A figure can fall when a thread calls exec, and takes over the id of the main one. */
static int64_t take_growth(const struct watched_thread *thread, int64_t *kept, int64_t now)
{
	int64_t growth = thread->is_old || now < *kept ? 0 : now - *kept;

	*kept = now;
	return growth;
}

bool watched_thread_read_books(struct thread_watch *watch, struct watched_thread *thread,
			       struct look *look)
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

void watched_thread_read_status(struct thread_watch *watch, struct watched_thread *thread,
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

void watched_thread_read_affinity(const struct watched_thread *thread, struct look *look)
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
		thread->state = read_state(watch, thread, look);
		if (thread->state != STATE_BLOCKED)
			return;
		/* A worker of the kernel's, such as io_uring's, is in no system call. */
		blocked.cause = (struct wait_cause){REASON_UNKNOWN, .is_for_others = true};
	}
	look->found_denial |= watch->is_closed || blocked.denial;
	thread->account.blockage = (struct blockage){
		blocked.cause,
		blocked.futex_addr && blocked.call.arguments[FUTEX_TIMEOUT_ARGUMENT]};
	thread->account.has_cause = true;
}

bool watched_thread_is_resting(const struct watched_thread *thread, const struct look *look)
{
	return thread->looks && thread->state != STATE_READY &&
	       look->time_ns - thread->ran_at_ns >= RESTLESS_NS;
}

void watched_thread_read(struct thread_watch *watch, struct watched_thread *thread,
			 struct look *look)
{
	/* A running thread's books move only at the scheduler's ticks. */
	bool has_run =
		watched_thread_read_books(watch, thread, look) || thread->state == STATE_READY;

	if (thread->state == STATE_GONE)
		return;
	/* A pool of new threads that go straight to sleep need not be read again. */
	if (has_run)
		thread->ran_at_ns = thread->looks ? look->time_ns : look->time_ns - RESTLESS_NS;
	if (!watched_thread_is_resting(thread, look))
		thread->state = read_state(watch, thread, look);
	thread->has_run |= has_run;
	if (thread->state == STATE_BLOCKED && (has_run || !thread->account.has_cause))
		read_cause(watch, thread, look);
	/* The main thread inherits the children of one that ends. */
	if (look->wants_children && (has_run || (thread->tid == watch->pid && watch->needs_list)))
		number_list_append_ids(read_file(watch, thread, look, FILE_CHILDREN),
				       &look->children);
	if (has_run && thread->looks < YOUNG_LOOKS && !look->is_reading)
		watched_thread_read_status(watch, thread, look);
}

void watched_thread_close_files(struct watched_thread *thread, struct task_files *files,
				enum thread_file first)
{
	for (int file = first; file < FILE_COUNT; file++)
		task_file_close(files, &thread->files[file]);
}

void watched_thread_destroy(struct watched_thread *thread, struct task_files *files)
{
	watched_thread_close_files(thread, files, FILE_SCHEDSTAT);
	free(thread);
}
