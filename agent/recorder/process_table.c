#include "agent/recorder/process_table.h"

#include <stdio.h>

#include "core/base/clock.h"
#include "core/base/memory.h"

#define LINGER_NS (500 * NS_PER_MS)

static void copy_name(char name[THREAD_NAME_BYTES], const char *text)
{
	snprintf(name, THREAD_NAME_BYTES, "%s", text);
}

static struct live_process *find_or_add_process(struct process_table *table, uint32_t pid)
{
	uint32_t index = map_get(&table->process_by_pid, pid);

	if (index == NO_INDEX) {
		index = (uint32_t)VECTOR_PUSH(&table->processes, NEW(struct live_process));
		table->processes.items[index]->pid = pid;
		map_put(&table->process_by_pid, pid, index);
	}
	return table->processes.items[index];
}

static void forget_program(struct live_process *process)
{
	address_space_deinit(&process->space);
	if (process->jit)
		TAKE(process->jit)->now.has_ended = true;
}

static void process_destroy(struct live_process *process)
{
	forget_program(process);
	free(process);
}

static void remove_process(struct process_table *table, struct live_process *process)
{
	uint32_t index = map_get(&table->process_by_pid, process->pid);
	struct live_process *last = table->processes.items[--table->processes.count];

	table->processes.items[index] = last;
	map_put(&table->process_by_pid, last->pid, index);
	map_remove(&table->process_by_pid, process->pid);
	process_destroy(process);
}

static void remove_thread(struct process_table *table, uint32_t tid)
{
	uint32_t index = map_get(&table->thread_by_tid, tid);

	if (index == NO_INDEX)
		return;

	struct live_process *process = table->threads.items[index].process;
	struct live_thread last = table->threads.items[--table->threads.count];

	table->threads.items[index] = last;
	map_put(&table->thread_by_tid, last.tid, index);
	map_remove(&table->thread_by_tid, tid);
	/* A process lives until its last thread ends, which need not be its first. */
	if (--process->thread_count == 0)
		remove_process(table, process);
}

struct live_thread *process_table_thread(struct process_table *table, uint32_t pid, uint32_t tid)
{
	uint32_t index = map_get(&table->thread_by_tid, tid);

	if (index != NO_INDEX && table->threads.items[index].process->pid == pid)
		return &table->threads.items[index];
	remove_thread(table, tid);

	struct live_thread thread = {
		.tid = tid, .row = NO_INDEX, .process = find_or_add_process(table, pid)};

	thread.process->thread_count++;
	copy_name(thread.name, thread.process->name);
	map_put(&table->thread_by_tid, tid, (uint32_t)VECTOR_PUSH(&table->threads, thread));
	return &VECTOR_LAST(&table->threads);
}

void process_table_fork(struct process_table *table, const struct perf_record *record)
{
	/* Only a damaged file says so. The child would take its parent's place, and free it. */
	if (record->tid == record->parent.tid)
		return;
	/* The id may have been used by a thread whose exit was not seen. */
	remove_thread(table, record->tid);

	struct live_thread parent =
		*process_table_thread(table, record->parent.pid, record->parent.tid);
	struct live_thread *child = process_table_thread(table, record->pid, record->tid);

	copy_name(child->name, parent.name);
	if (child->process == parent.process)
		return;
	copy_name(child->process->name, parent.process->name);
	child->process->owner = (struct known_owner){parent.process->owner.owner};
	address_space_copy(&child->process->space, &parent.process->space);
}

static void forget_exits_before(struct process_table *table, int64_t time_ns)
{
	size_t kept = 0;

	VECTOR_EACH(exit, &table->exits) {
		uint32_t index = map_get(&table->thread_by_tid, exit->tid);

		if (exit->time_ns >= time_ns)
			table->exits.items[kept++] = *exit;
		else if (index != NO_INDEX &&
			 table->threads.items[index].exited_ns == exit->time_ns)
			remove_thread(table, exit->tid);
	}
	table->exits.count = kept;
}

void process_table_exit(struct process_table *table, const struct perf_record *record)
{
	process_table_thread(table, record->pid, record->tid)->exited_ns = record->time_ns;
	VECTOR_PUSH(&table->exits, (struct thread_exit){record->tid, record->time_ns});
	if (record->time_ns - table->exits.items[0].time_ns > 2 * LINGER_NS)
		forget_exits_before(table, record->time_ns - LINGER_NS);
}

struct live_thread *process_table_rename(struct process_table *table,
					 const struct perf_record *record)
{
	struct live_thread *thread = process_table_thread(table, record->pid, record->tid);
	struct live_process *process = thread->process;

	copy_name(thread->name, record->name.text);
	if (record->name.is_exec || (record->pid == record->tid && !process->name[0]))
		copy_name(process->name, record->name.text);
	if (record->name.is_exec) {
		/* A thread that calls exec takes over the id of the main one, which has then
		 * exited. */
		thread->exited_ns = 0;
		thread->row = NO_INDEX;
		thread->stack_pages = (struct stack_pages){0};
		process->is_starting = true;
		process->owner.holds_before_ns = 0;
		forget_program(process);
	}
	return thread;
}

void process_table_deinit(struct process_table *table)
{
	VECTOR_EACH(process, &table->processes)
		process_destroy(*process);
	vector_deinit(&table->processes);
	vector_deinit(&table->threads);
	vector_deinit(&table->exits);
	map_deinit(&table->process_by_pid);
	map_deinit(&table->thread_by_tid);
}
