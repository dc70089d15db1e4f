#include "agent/recorder/collector.h"

#include "agent/recorder/jit_tracker.h"
#include "agent/recorder/occurrences.h"
#include "agent/recorder/stack_walk.h"
#include "agent/recorder/thread_rows.h"
#include "core/base/memory.h"

struct collector {
	struct harvest harvest;
	struct binary_set *binaries;
	struct process_table processes;
	struct jit_tracker jit;
	struct stack_walker walker;
	struct thread_rows rows;
	struct occurrences occurrences;
	struct wait_tracker *waits;	/* NULL in a hotspot analysis */
	struct region_tracker *regions; /* NULL unless a program is launched */
	struct memory_tracker *memory;	/* NULL unless it is a memory analysis */
	int64_t latest_start_ns;
};

struct collector *collector_create(enum call_stack method, enum target_kind target,
				   const struct debug_search *search, int opener)
{
	struct collector *collector = NEW(struct collector);

	collector->binaries = binary_set_create(target, search, opener);
	collector->rows.harvest = &collector->harvest;
	collector->occurrences.harvest = &collector->harvest;
	collector->jit.binaries = collector->binaries;
	stack_walker_init(&collector->walker, arch_native(), method, collector->binaries,
			  &collector->harvest);
	return collector;
}

static struct tracker_tools tools_of(struct collector *collector)
{
	return (struct tracker_tools){&collector->processes, &collector->rows, &collector->walker,
				      collector->binaries};
}

struct memory_tracker *collector_track_memory(struct collector *collector, int opener)
{
	collector->memory = memory_tracker_create(tools_of(collector), opener);
	return collector->memory;
}

struct wait_tracker *collector_track_waits(struct collector *collector,
					   const struct sampling_plan *plan)
{
	collector->waits = wait_tracker_create(plan, tools_of(collector));
	return collector->waits;
}

struct region_tracker *collector_track_regions(struct collector *collector,
					       struct region_reader *reader)
{
	collector->regions = region_tracker_create(reader, &collector->processes, &collector->rows,
						   collector->waits);
	return collector->regions;
}

void collector_expect_spares(struct collector *collector, uint32_t period)
{
	collector->occurrences.spare_period = period;
}

void collector_destroy(struct collector *collector)
{
	if (!collector)
		return;
	memory_tracker_destroy(collector->memory);
	region_tracker_destroy(collector->regions);
	wait_tracker_destroy(collector->waits);
	occurrences_deinit(&collector->occurrences);
	stack_walker_deinit(&collector->walker);
	process_table_deinit(&collector->processes);
	jit_tracker_deinit(&collector->jit);
	binary_set_destroy(collector->binaries);
	harvest_deinit(&collector->harvest);
	free(collector);
}

static void add_event_sample(struct collector *collector, const struct perf_record *record,
			     struct sample sample)
{
	struct event_tally *tally = &collector->harvest.tally.events[record->origin.event - 1];

	if (record->origin.is_spare) {
		occurrences_add_spare(&collector->occurrences, sample);
		return;
	}
	tally->samples++;
	tally->exact_samples += record->sample.is_exact;
	if (record->origin.takes_each)
		occurrences_add(&collector->occurrences, sample);
	else
		VECTOR_PUSH(&collector->harvest.samples, sample);
}

static void add_sample(struct collector *collector, const struct perf_record *record,
		       uint32_t account)
{
	struct live_thread *thread =
		process_table_thread(&collector->processes, record->pid, record->tid);
	struct sample sample = {
		.weight = (int64_t)record->sample.period,
		.time_ns = record->time_ns,
		.execution = collector->rows.execution,
		.metric = record->origin.event,
		.stack = stack_walker_walk_thread(&collector->walker, thread, &record->sample),
		.labels = account,
		.thread = thread_rows_of(&collector->rows, thread),
		.cpu = record->sample.cpu,
	};

	if (thread->process->jit)
		thread->process->jit->now.samples++;
	if (collector->memory)
		memory_tracker_add(collector->memory, thread, record, &sample);
	if (record->origin.event)
		add_event_sample(collector, record, sample);
	else if (!collector->waits || wait_tracker_weigh(collector->waits, record, &sample))
		VECTOR_PUSH(&collector->harvest.samples, sample);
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
	thread_rows_rename(&collector->rows, process_table_rename(&collector->processes, record));
}

static void note_lost_samples(struct collector *collector, const struct perf_record *record)
{
	struct record_tally *tally = &collector->harvest.tally;
	struct record_origin origin = record->origin;

	if (origin.is_spare)
		return;
	if (origin.event)
		tally->events[origin.event - 1].lost_samples += record->lost_count;
	else
		tally->lost_samples += record->lost_count;
	if (origin.takes_each)
		occurrences_fill_gap(&collector->occurrences, origin.event, record->lost_cpu,
				     record->lost_count);
}

static void handle(struct collector *collector, const struct perf_record *record)
{
	struct record_tally *tally = &collector->harvest.tally;
	uint32_t account =
		collector->regions ? region_tracker_reach(collector->regions, record) : NO_INDEX;

	if (record->kind != RECORD_SAMPLE && record->kind < RECORD_SWITCH_SAMPLE) {
		if (collector->waits)
			wait_tracker_expect_change(collector->waits, record->time_ns);
		stack_walker_forget_returns(&collector->walker);
	}
	switch (record->kind) {
	case RECORD_SAMPLE:
		add_sample(collector, record, account);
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
		note_lost_samples(collector, record);
		break;
	case RECORD_LOST_CHANGES:
		tally->lost_changes += record->lost_count;
		break;
	case RECORD_THROTTLE:
		if (record->origin.event)
			tally->events[record->origin.event - 1].throttles++;
		else
			tally->throttles++;
		break;
	default:
		break;
	}
	if (collector->waits)
		wait_tracker_handle(collector->waits, record);
}

void collector_consume(struct collector *collector, struct record_source *source)
{
	struct perf_record record;

	while (source->next(source, &record)) {
		if (source->upcoming && (source->upcoming->kind == RECORD_SAMPLE ||
					 source->upcoming->kind == RECORD_SWITCH_SAMPLE))
			stack_walker_prefetch(&collector->walker, &source->upcoming->sample);
		handle(collector, &record);
	}
}

void collector_end_execution(struct collector *collector)
{
	occurrences_end_execution(&collector->occurrences);
}

void collector_begin_execution(struct collector *collector)
{
	thread_rows_begin_execution(&collector->rows);
}

int64_t collector_latest_start_ns(const struct collector *collector)
{
	return collector->latest_start_ns;
}

struct harvest collector_take_harvest(struct collector *collector)
{
	stack_walker_forget_returns(&collector->walker);
	if (collector->waits)
		wait_tracker_harvest(collector->waits, &collector->harvest.waits);
	jit_tracker_report(&collector->jit, &collector->harvest);

	struct harvest taken = collector->harvest;

	collector->harvest = (struct harvest){.tally = taken.tally};
	return taken;
}
