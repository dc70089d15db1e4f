#include "agent/recorder/thread_rows.h"

static bool has_row(const struct thread_rows *rows, const struct live_thread *thread)
{
	return thread->row != NO_INDEX && thread->row >= rows->first;
}

static void announce(struct thread_rows *rows, const struct live_thread *thread)
{
	struct thread_change change = {.row = thread->row,
				       .execution = rows->execution,
				       .pid = thread->process->pid,
				       .tid = thread->tid};

	memcpy(change.name, thread->name, sizeof(change.name));
	memcpy(change.process_name, thread->process->name, sizeof(change.process_name));
	VECTOR_PUSH(&rows->harvest->threads, change);
}

uint32_t thread_rows_of(struct thread_rows *rows, struct live_thread *thread)
{
	if (!has_row(rows, thread)) {
		thread->row = rows->count++;
		announce(rows, thread);
	}
	return thread->row;
}

void thread_rows_rename(struct thread_rows *rows, const struct live_thread *thread)
{
	if (has_row(rows, thread))
		announce(rows, thread);
}

void thread_rows_begin_execution(struct thread_rows *rows)
{
	rows->execution++;
	rows->first = rows->count;
}
