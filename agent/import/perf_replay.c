/* Plays a perf.data file's records to the recorder's process table, unwinder and namer. */
#include <sys/param.h>

#include "agent/analyses/memory/data_source.h"
#include "agent/analyses/memory/memory_writer.h"
#include "agent/import/perf_facts.h"
#include "agent/import/readers.h"
#include "agent/import/recorded_stack.h"
#include "agent/recorder/thread_rows.h"
#include "agent/waiting/data_region.h"

struct replay {
	struct imported_run *run;
	struct perf_file file;
	struct perf_stream stream;
	const struct arch *arch; /* NULL if its stacks cannot be unwound */
	uint32_t metric_by_event[IMPORT_METRIC_LIMIT];
	struct recorded_code code;
	struct process_table processes;
	struct stack_walker walker;
	struct thread_rows rows;
	struct harvest harvest;
	struct namer *namer;
	struct region_writer regions;
	struct memory_writer memory;
	struct map count_by_id;
	VECTOR(uint64_t) counts; /* what each counter of a group read last */
	int64_t first_ns;
	struct replay_tally tally;
};

static void replay_deinit(struct replay *replay)
{
	memory_writer_deinit(&replay->memory);
	namer_destroy(replay->namer);
	harvest_deinit(&replay->harvest);
	stack_walker_deinit(&replay->walker);
	process_table_deinit(&replay->processes);
	recorded_code_deinit(&replay->code);
	binary_set_destroy(replay->code.binaries);
	perf_stream_deinit(&replay->stream);
	perf_file_deinit(&replay->file);
	map_deinit(&replay->count_by_id);
	vector_deinit(&replay->counts);
}
DEFINE_AUTO_DEINIT(replay)

static const struct arch *arch_of(const struct perf_file *file)
{
	const char *name = json_get_text(file->machine, "arch");
	const uint64_t beyond_x86_64 = 1ULL << 24;

	/* A truncated file has only its registers to tell by. */
	if (!name)
		return file->events.items[0].attr.sample_regs_user >= beyond_x86_64 ? &arch_aarch64
										    : &arch_x86_64;
	if (text_equals(name, "x86_64"))
		return &arch_x86_64;
	return text_equals(name, "aarch64") || text_equals(name, "arm64") ? &arch_aarch64 : NULL;
}

static void prepare(struct replay *replay, struct input *input)
{
	struct imported_run *run = replay->run;
	const struct debug_search *search = &run->finder->search;

	replay->stream = (struct perf_stream){&replay->file, input, replay->file.records};
	replay->arch = arch_of(&replay->file);
	for (size_t i = 0; i < replay->file.events.count; i++) {
		const struct file_event *event = &replay->file.events.items[i];

		replay->metric_by_event[i] = perf_facts_add_metric(event, run);
		replay->tally.unwinds |= event_can_unwind(&event->attr, replay->arch);
	}
	replay->code = (struct recorded_code){&replay->file, run->finder,
					      binary_set_create(TARGET_SYSTEM, search, -1),
					      input->modified_at};
	stack_walker_init(&replay->walker, replay->arch ?: &arch_x86_64,
			  replay->tally.unwinds ? CALL_STACK_DWARF : CALL_STACK_NONE,
			  replay->code.binaries, &replay->harvest);
	replay->rows.harvest = &replay->harvest;
	replay->namer = namer_create(
		run->profile,
		&(struct naming_sources){search, run->finder->source_dir,
					 recorded_code_open_kernel_symbols(&replay->code)});
	replay->memory = (struct memory_writer){run->profile, replay->namer, &replay->regions};
}

static void take_harvest(struct replay *replay)
{
	struct profile *profile = replay->run->profile;
	struct harvest *harvest = &replay->harvest;

	VECTOR_EACH(stack, &harvest->stacks)
		VECTOR_PUSH(&profile->stacks, *stack);
	namer_add(replay->namer, harvest);
	harvest_write_threads(harvest, profile, &replay->run->encoder);
	VECTOR_EACH(sample, &harvest->samples)
		VECTOR_PUSH(&profile->samples, *sample);
	memory_writer_add(&replay->memory, &harvest->memory);
	harvest_deinit(harvest);
	*harvest = (struct harvest){0};
}

static void add_access(struct replay *replay, const struct live_process *process,
		       const struct sample_record *record, const struct sample *sample)
{
	struct new_access access = {{.time_ns = MAX(sample->time_ns, 0),
				     .thread = sample->thread,
				     .location = replay->walker.frames.items[0],
				     .stack = sample->stack,
				     .labels = NO_INDEX,
				     .cpu = sample->cpu}};

	if (!record->data_source || !data_source_fill(record, &access.row))
		return;

	struct data_place place =
		region_finder_find(&(struct region_finder){0}, process, access.row.address);

	if (place.region == REGION_STATIC)
		access.origin = (struct data_origin){
			place.region, stack_table_module(&replay->walker.table, place.binary),
			place.elf_addr};
	VECTOR_PUSH(&replay->harvest.memory.accesses, access);
	replay->tally.has_accesses = true;
}

static void weigh(struct replay *replay, struct sample sample, uint32_t event, uint64_t weight)
{
	if (event == NO_INDEX || replay->metric_by_event[event] == NO_INDEX)
		return;
	sample.metric = replay->metric_by_event[event];
	sample.weight = (int64_t)(weight & INT64_MAX);
	replay->tally.samples[sample.metric]++;
	VECTOR_PUSH(&replay->harvest.samples, sample);
}

/* With leader sampling, a sample reads each counter of its group, and weighs what each has added.
 */
static void weigh_counts(struct replay *replay, struct sample sample, struct cursor counts,
			 uint64_t format)
{
	size_t times_bytes = sizeof(uint64_t) * (size_t)__builtin_popcountll(
							format & (PERF_FORMAT_TOTAL_TIME_ENABLED |
								  PERF_FORMAT_TOTAL_TIME_RUNNING));
	bool is_group = format & PERF_FORMAT_GROUP;

	cursor_bytes(&counts, is_group ? times_bytes : 0);
	while (counts.left) {
		uint64_t value = cursor_u64(&counts);

		cursor_bytes(&counts, is_group ? 0 : times_bytes);

		uint64_t id = cursor_u64(&counts);

		cursor_bytes(&counts, format & PERF_FORMAT_LOST ? sizeof(uint64_t) : 0);

		uint32_t event = map_get(&replay->file.event_by_id, id);
		/* An inherited counter is read for each thread by itself. */
		bool is_inherited =
			event != NO_INDEX && replay->file.events.items[event].attr.inherit;
		uint64_t key = id ^ (is_inherited ? (uint64_t)sample.thread << 40 : 0);

		if (map_get(&replay->count_by_id, key) == NO_INDEX)
			map_put(&replay->count_by_id, key,
				(uint32_t)VECTOR_PUSH(&replay->counts, 0));

		uint64_t *last = &replay->counts.items[map_get(&replay->count_by_id, key)];

		if (value > *last)
			weigh(replay, sample, event, value - *last);
		*last = value;
	}
}

static int64_t time_in_run(struct replay *replay, int64_t time_ns)
{
	struct execution *execution = &replay->run->profile->executions.items[0];

	time_ns = MAX(time_ns, 0);
	replay->first_ns = execution->elapsed_ns < 0 ? time_ns : replay->first_ns;
	time_ns = MAX(time_ns - replay->first_ns, 0);
	execution->elapsed_ns = MAX(execution->elapsed_ns, time_ns);
	return time_ns;
}

static void add_sample(struct replay *replay, const struct perf_record *record, uint32_t event)
{
	const struct perf_event_attr *attr = &replay->file.events.items[event].attr;
	struct live_thread *thread =
		process_table_thread(&replay->processes, record->pid, record->tid);
	uint32_t stack = recorded_stack_walk(&replay->walker, &replay->code, thread->process,
					     &record->sample,
					     event_can_unwind(attr, replay->arch) ? attr : NULL);
	struct sample sample = bare_sample(0, stack, 0);

	if (!record->pid && !thread->name[0] && (attr->sample_type & PERF_SAMPLE_TID))
		process_table_rename(&replay->processes,
				     &(struct perf_record){.name.text = "swapper"});
	sample.thread = thread_rows_of(&replay->rows, thread);
	if (attr->sample_type & PERF_SAMPLE_TIME)
		sample.time_ns = time_in_run(replay, record->time_ns);
	if (attr->sample_type & PERF_SAMPLE_CPU)
		sample.cpu = record->sample.cpu;
	add_access(replay, thread->process, &record->sample, &sample);
	if (record->sample.counts.left && (attr->read_format & PERF_FORMAT_ID))
		weigh_counts(replay, sample, record->sample.counts, attr->read_format);
	else if (attr->sample_type & PERF_SAMPLE_PERIOD)
		weigh(replay, sample, event, record->sample.period);
	else
		weigh(replay, sample, event, attr->freq ? 1 : attr->sample_period);
}

static void add_mapping(struct replay *replay, const struct perf_record *record)
{
	const struct mapping_record *mapping = &record->mapping;

	if (mapping->is_of_kernel)
		recorded_code_map_kernel(&replay->code, mapping);
	else if (!mapping->is_of_data)
		address_space_map(
			&process_table_thread(&replay->processes, record->pid, record->tid)
				 ->process->space,
			mapping, recorded_code_open(&replay->code, mapping));
}

static void handle(struct replay *replay, const struct perf_record *record, uint32_t event)
{
	replay->code.now_ns = record->time_ns > 0 ? record->time_ns : replay->code.now_ns;
	if (record->kind != RECORD_SAMPLE)
		stack_walker_forget_returns(&replay->walker);
	switch (record->kind) {
	case RECORD_SAMPLE:
		add_sample(replay, record, event);
		break;
	case RECORD_MAPPING:
		add_mapping(replay, record);
		break;
	case RECORD_NAME:
		thread_rows_rename(&replay->rows, process_table_rename(&replay->processes, record));
		break;
	case RECORD_FORK:
		process_table_fork(&replay->processes, record);
		break;
	case RECORD_EXIT:
		process_table_exit(&replay->processes, record);
		break;
	case RECORD_LOST_SAMPLES:
		replay->tally.lost_samples += record->lost_count;
		break;
	default:
		replay->tally.throttles += record->kind == RECORD_THROTTLE;
	}
}

struct error *perf_data_read(struct input *input, struct imported_run *run)
{
	AUTO(replay) struct replay replay = {run};
	struct perf_record record;
	uint32_t event = 0;

	TRY(perf_file_open(&replay.file, input));
	prepare(&replay, input);
	while (perf_stream_next(&replay.stream, &record, &event)) {
		handle(&replay, &record, event);
		if (imported_run_is_full(run, replay.harvest.samples.count)) {
			take_harvest(&replay);
			imported_run_send(run);
		}
	}
	take_harvest(&replay);
	namer_finish(replay.namer);
	json_array_extend(run->warnings, namer_warnings(replay.namer));
	perf_facts_write(&replay.stream, &replay.code, &replay.tally, run);
	input->is_cut |= replay.file.is_cut;
	return NULL;
}
