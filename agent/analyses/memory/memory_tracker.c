#include "agent/analyses/memory/memory_tracker.h"

#include "agent/analyses/memory/data_source.h"
#include "agent/analyses/memory/prober.h"
#include "agent/waiting/data_region.h"
#include "core/base/memory.h"

/* A thread whose next sample is later than this many periods was off its CPU in between. */
#define STREAK_PERIODS 1.15

enum {
	NEARBY_STORE_LIMIT = 4,
	STREAK_LIMIT = 1 << 16,
	/* Code with less than one part in so many of the samples would get no finding anyway. */
	HOT_PARTS = 10,
};

struct streak {
	uint32_t number;
	uint32_t cpu;
	int64_t latest_ns;
};

struct memory_tracker {
	struct tracker_tools tools;
	struct memory_harvest *harvest;
	struct block_table blocks;
	struct prober *prober;
	struct region_finder regions;
	VECTOR(struct streak) streaks;
	struct map streak_by_tid;
	uint32_t streak_count;
	uint64_t timer_samples;
};

struct memory_tracker *memory_tracker_create(struct tracker_tools tools, int opener)
{
	struct memory_tracker *tracker = NEW(struct memory_tracker);

	tracker->tools = tools;
	tracker->harvest = &tools.walker->table.harvest->memory;
	tracker->prober =
		prober_create(opener, geometry_read(GEOMETRY_FOLDER).caches[CACHE_DATA].model);
	return tracker;
}

static void forget_streaks(struct memory_tracker *tracker)
{
	vector_deinit(&tracker->streaks);
	map_deinit(&tracker->streak_by_tid);
}

void memory_tracker_destroy(struct memory_tracker *tracker)
{
	if (!tracker)
		return;
	prober_destroy(tracker->prober);
	block_table_deinit(&tracker->blocks);
	region_finder_deinit(&tracker->regions);
	forget_streaks(tracker);
	free(tracker);
}

static uint32_t extend_streak(struct memory_tracker *tracker, uint32_t tid,
			      const struct sample *sample)
{
	if (tracker->streaks.count == STREAK_LIMIT)
		forget_streaks(tracker);
	if (map_get(&tracker->streak_by_tid, tid) == NO_INDEX)
		map_put(&tracker->streak_by_tid, tid,
			(uint32_t)VECTOR_PUSH(&tracker->streaks, (struct streak){0}));

	struct streak *streak = &tracker->streaks.items[map_get(&tracker->streak_by_tid, tid)];
	double gap_ns = (double)(sample->time_ns - streak->latest_ns);

	if (streak->cpu != sample->cpu || gap_ns > STREAK_PERIODS * (double)sample->weight)
		*streak = (struct streak){++tracker->streak_count, sample->cpu};
	streak->latest_ns = sample->time_ns;
	return streak->number;
}

static struct data_origin origin_of(struct memory_tracker *tracker,
				    const struct live_process *process, uint64_t address)
{
	struct data_place place = region_finder_find(&tracker->regions, process, address);

	if (place.region == REGION_STATIC)
		return (struct data_origin){
			place.region,
			stack_table_module(&tracker->tools.walker->table, place.binary),
			place.elf_addr};
	return (struct data_origin){place.region, place.tid == process->pid ? 0 : place.tid};
}

static struct data_access access_of(const struct sample *sample)
{
	return (struct data_access){.time_ns = sample->time_ns,
				    .thread = sample->thread,
				    .stack = sample->stack,
				    .labels = sample->labels,
				    .cpu = sample->cpu};
}

static void add_access(struct memory_tracker *tracker, const struct live_process *process,
		       struct data_access row)
{
	VECTOR_PUSH(&tracker->harvest->accesses,
		    (struct new_access){row, origin_of(tracker, process, row.address)});
}

/* `row` has its address, if the registers gave one. Returns whether it was added. */
static bool add_step(struct memory_tracker *tracker, const struct block_sample *seen, size_t index,
		     struct data_access row)
{
	const struct block_step *step = &seen->block->code.steps.items[index];

	row.flags = (step->use.reads ? ACCESS_READS : 0) | (step->use.writes ? ACCESS_WRITES : 0) |
		    (step->use.is_atomic ? ACCESS_ATOMIC : 0) | (row.address ? 0 : ACCESS_LEARNED);
	row.address = row.address ? row.address : prober_recall(tracker->prober, seen, index);
	if (!row.address)
		return false;
	row.size = step->use.size;
	row.location = stack_table_location(&tracker->tools.walker->table, seen->block->binary,
					    step->address, ADDRESS_EXACT);
	add_access(tracker, seen->thread->process, row);
	return true;
}

/* An interrupt waits for the slow instruction to finish. Some Arm cores abandon it instead. */
static size_t find_slow_step(const struct access_block *code, size_t at)
{
	if (at > 0 && code->steps.items[at - 1].use.size)
		return at - 1;
	return arch_native() == &arch_aarch64 && code->steps.items[at].use.size ? at : SIZE_MAX;
}

/* A plain store costs its thread little time, so it is seen through the samples around it. */
static void add_steps(struct memory_tracker *tracker, const struct block_sample *seen, size_t at,
		      uint32_t streak)
{
	const struct access_block *code = &seen->block->code;
	uint64_t addresses[BLOCK_STEP_LIMIT];
	size_t slow = find_slow_step(code, at);
	size_t stores = 0;

	access_block_find_addresses(code, at, seen->registers->values, seen->bias, addresses);
	for (size_t i = 0; i < code->steps.count; i++) {
		const struct memory_step *use = &code->steps.items[i].use;
		struct data_access row = access_of(seen->sample);

		row.address = addresses[i];
		row.streak = streak;
		row.weight = i == slow ? seen->sample->weight : 0;
		if (i == slow)
			add_step(tracker, seen, i, row);
		else if (use->writes && stores < NEARBY_STORE_LIMIT &&
			 seen->thread->process->thread_count > 1 &&
			 !step_uses_frame(use, arch_native(), seen->registers))
			stores += add_step(tracker, seen, i, row);
	}
}

static void add_timer_sample(struct memory_tracker *tracker, struct live_thread *thread,
			     const struct sample_record *record, const struct sample *sample)
{
	uint32_t streak = extend_streak(tracker, thread->tid, sample);
	struct registers registers = {0};
	size_t at = 0;

	tracker->timer_samples++;
	if (record->is_kernel || record->register_abi != PERF_SAMPLE_REGS_ABI_64)
		return;
	arch_native()->read_registers(record->registers, &registers);
	region_finder_add_stack(&tracker->regions, thread->process->pid, thread->tid,
				registers.values[arch_native()->stack_pointer], record->stack.left);

	const struct mapping *mapping = address_space_find(&thread->process->space, registers.pc);
	struct sampled_block *block = mapping ? block_table_find(&tracker->blocks, mapping->binary,
								 registers.pc - mapping->bias, &at)
					      : NULL;

	if (!block)
		return;

	const struct block_sample seen = {block, thread, &registers, sample, mapping->bias};

	add_steps(tracker, &seen, at, streak);
	prober_see(tracker->prober, &seen);
}

static void add_hardware_sample(struct memory_tracker *tracker, const struct live_thread *thread,
				const struct sample_record *record, const struct sample *sample)
{
	struct data_access row = access_of(sample);

	/* A run never gives away where the kernel's data is. */
	if (!data_source_fill(record, &row) || record->is_kernel)
		return;
	row.location = tracker->tools.walker->frames.items[0];
	add_access(tracker, thread->process, row);
}

void memory_tracker_add(struct memory_tracker *tracker, struct live_thread *thread,
			const struct perf_record *record, const struct sample *sample)
{
	if (record->sample.data_source)
		add_hardware_sample(tracker, thread, &record->sample, sample);
	else if (!record->origin.event)
		add_timer_sample(tracker, thread, &record->sample, sample);
}

void memory_tracker_end_round(struct memory_tracker *tracker, bool is_last)
{
	struct process_table *processes = tracker->tools.processes;
	AUTO_VECTOR struct found_patterns found = {0};

	prober_tend(tracker->prober, is_last, &found);
	VECTOR_EACH(pattern, &found) {
		uint32_t index = map_get(&processes->process_by_pid, pattern->pid);
		struct new_pattern news = {pattern->row};

		news.row.location =
			stack_table_location(&tracker->tools.walker->table, pattern->binary,
					     pattern->elf_addr, ADDRESS_EXACT);
		if (index != NO_INDEX)
			news.origin = origin_of(tracker, processes->processes.items[index],
						pattern->data_addr);
		VECTOR_PUSH(&tracker->harvest->patterns, news);
	}
	tracker->harvest->burst_refusal = prober_refusal(tracker->prober);
	tracker->harvest->is_unjudged =
		is_last &&
		prober_misses_hot_code(&tracker->blocks, tracker->timer_samples / HOT_PARTS);
}
