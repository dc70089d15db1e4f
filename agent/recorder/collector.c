#include "agent/recorder/collector.h"

#include "agent/recorder/jit_tracker.h"
#include "agent/recorder/stack_walk.h"
#include "core/base/memory.h"

struct collector {
	struct harvest harvest;
	struct binary_set *binaries;
	struct process_table processes;
	struct jit_tracker jit;
	struct stack_walker walker;
	uint32_t thread_count;
	uint32_t execution;
	uint32_t first_thread_row; /* of this execution */
	int64_t latest_start_ns;
};

struct collector *collector_create(enum call_stack method, enum target_kind target,
				   const struct debug_search *search, int opener)
{
	struct collector *collector = NEW(struct collector);

	collector->binaries = binary_set_create(target, search, opener);
	collector->jit.binaries = collector->binaries;
	stack_walker_init(&collector->walker, method, collector->binaries, &collector->harvest);
	return collector;
}

void collector_destroy(struct collector *collector)
{
	if (!collector)
		return;
	stack_walker_deinit(&collector->walker);
	process_table_deinit(&collector->processes);
	jit_tracker_deinit(&collector->jit);
	binary_set_destroy(collector->binaries);
	harvest_deinit(&collector->harvest);
	free(collector);
}

/* A thread that outlives an execution has another row in the next. */
static bool has_row(const struct collector *collector, const struct live_thread *thread)
{
	return thread->row != NO_INDEX && thread->row >= collector->first_thread_row;
}

static void announce_thread(struct collector *collector, const struct live_thread *thread)
{
	struct thread_change change = {.row = thread->row,
				       .execution = collector->execution,
				       .pid = thread->process->pid,
				       .tid = thread->tid};

	memcpy(change.name, thread->name, sizeof(change.name));
	memcpy(change.process_name, thread->process->name, sizeof(change.process_name));
	VECTOR_PUSH(&collector->harvest.threads, change);
}

static void fill_stack_holes(const struct collector *collector, struct live_thread *thread,
			     const struct sample_record *sample)
{
	const struct stack_walker *walker = &collector->walker;

	if (walker->method != CALL_STACK_DWARF || !walker->stack_pointer)
		return;
	stack_pages_prepare(&thread->stack_pages, thread->tid, walker->stack_pointer);
	if (walker->ran_out_of_copy)
		stack_pages_fill_hole(&thread->stack_pages, thread->tid,
				      walker->stack_pointer + sample->stack.left);
}

static void add_sample(struct collector *collector, const struct perf_record *record)
{
	struct live_thread *thread =
		process_table_thread(&collector->processes, record->pid, record->tid);

	if (!has_row(collector, thread)) {
		thread->row = collector->thread_count++;
		announce_thread(collector, thread);
	}
	if (thread->process->jit)
		thread->process->jit->now.samples++;
	VECTOR_PUSH(&collector->harvest.samples,
		    (struct sample){
			    .weight = (int64_t)record->sample.period,
			    .time_ns = record->time_ns,
			    .execution = collector->execution,
			    .stack = stack_walker_walk(&collector->walker, thread->process,
						       &record->sample),
			    .labels = NO_INDEX,
			    .thread = thread->row,
			    .cpu = record->sample.cpu,
		    });
	fill_stack_holes(collector, thread, &record->sample);
}

static void add_mapping(struct collector *collector, const struct perf_record *record)
{
	struct live_thread *thread =
		process_table_thread(&collector->processes, record->pid, record->tid);
	struct binary *binary =
		binary_set_open(collector->binaries, &thread->process->owner, record);

	address_space_map(&thread->process->space, &record->mapping,
			  jit_tracker_map(&collector->jit, thread->process, binary));
}

static void add_child(struct collector *collector, const struct perf_record *record)
{
	struct process_table *table = &collector->processes;

	process_table_fork(table, record);

	struct live_process *child = process_table_thread(table, record->pid, record->tid)->process;

	jit_tracker_fork(
		&collector->jit, child,
		process_table_thread(table, record->parent.pid, record->parent.tid)->process);
}

static void rename_thread(struct collector *collector, const struct perf_record *record)
{
	const struct live_thread *thread = process_table_rename(&collector->processes, record);

	if (has_row(collector, thread))
		announce_thread(collector, thread);
}

static void handle(struct collector *collector, const struct perf_record *record)
{
	struct record_tally *tally = &collector->harvest.tally;

	if (record->kind != RECORD_SAMPLE)
		stack_walker_forget_returns(&collector->walker);
	switch (record->kind) {
	case RECORD_SAMPLE:
		add_sample(collector, record);
		break;
	case RECORD_MAPPING:
		add_mapping(collector, record);
		break;
	case RECORD_NAME:
		collector->latest_start_ns = record->time_ns;
		rename_thread(collector, record);
		break;
	case RECORD_FORK:
		collector->latest_start_ns = record->time_ns;
		add_child(collector, record);
		break;
	case RECORD_EXIT:
		process_table_exit(&collector->processes, record);
		break;
	case RECORD_LOST_SAMPLES:
		tally->lost_samples += record->lost_count;
		break;
	case RECORD_LOST_CHANGES:
		tally->lost_changes += record->lost_count;
		break;
	case RECORD_THROTTLE:
		tally->throttles++;
		break;
	case RECORD_IGNORED:
		break;
	}
}

void collector_consume(struct collector *collector, struct record_source *source)
{
	struct perf_record record;

	while (source->next(source, &record)) {
		if (source->upcoming && source->upcoming->kind == RECORD_SAMPLE)
			stack_walker_prefetch(&collector->walker, &source->upcoming->sample);
		handle(collector, &record);
	}
}

void collector_begin_execution(struct collector *collector)
{
	collector->execution++;
	collector->first_thread_row = collector->thread_count;
}

int64_t collector_latest_start_ns(const struct collector *collector)
{
	return collector->latest_start_ns;
}

struct harvest collector_take_harvest(struct collector *collector)
{
	stack_walker_forget_returns(&collector->walker);
	jit_tracker_report(&collector->jit, &collector->harvest);

	struct harvest taken = collector->harvest;

	collector->harvest = (struct harvest){.tally = taken.tally};
	return taken;
}
