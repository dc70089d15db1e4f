#include "agent/analyses/memory/prober.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "agent/analyses/memory/burst.h"
#include "agent/analyses/memory/trace.h"
#include "core/base/clock.h"
#include "core/base/memory.h"

/* A hit is a trap, which costs this much in a virtual machine. */
#define HIT_COST_NS (8 * NS_PER_US)
#define CREDIT_LIMIT_NS (25 * NS_PER_MS)

/* A burst ends once it goes this long without FEWEST_PATTERN_HITS more. */
#define PATIENCE_NS (150 * NS_PER_MS)

/* An address is learned anew after the first, and no longer believed after the second. */
#define RELEARN_NS (250 * NS_PER_MS)
#define FORGET_NS NS_PER_S

enum {
	/* Bursts get one part in so many of the CPU time. A block needs as much of the samples. */
	TIME_PARTS = 50,
	FIRST_SAMPLES = 8,
	/* A block is measured again once it has so many times the samples. */
	SAMPLE_GROWTH = 4,
	PROBE_LIMIT = 8,
	LEARNING_HITS = 16,
	WISHES_TO_LEARN = 3,
	FEWEST_LEARNING_HITS = 4,
	FEWEST_PATTERN_HITS = 32,
	LESSON_LIMIT = 1 << 16,
};

struct probe {
	struct burst burst;
	struct sampled_block *block;
	size_t step;
	bool is_for_patterns;
	uint32_t pid;
	uint32_t tid;
	uint32_t stack;
	uint64_t bias;
	int64_t started_ns;
	int64_t progress_ns; /* when it had the following */
	uint32_t progress_hits;
};

/* What is known of one step on one thread. */
struct lesson {
	uint64_t address; /* 0 if it varies, or is not known */
	int64_t learned_ns;
	uint32_t wishes; /* since then */
};

struct prober {
	int opener;
	struct cache_shape cache;
	VECTOR(struct probe) probes;
	VECTOR(struct lesson) lessons;
	struct map lesson_by_step;
	uint64_t samples;
	int64_t credit_ns;
	int refusal;
	bool has_worked;
};

struct prober *prober_create(int opener, struct cache_shape cache)
{
	struct prober *prober = NEW(struct prober);

	*prober = (struct prober){opener, cache, .credit_ns = CREDIT_LIMIT_NS};
	return prober;
}

static void forget_lessons(struct prober *prober)
{
	vector_deinit(&prober->lessons);
	map_deinit(&prober->lesson_by_step);
}

void prober_destroy(struct prober *prober)
{
	if (!prober)
		return;
	VECTOR_EACH(probe, &prober->probes)
		burst_deinit(&probe->burst);
	vector_deinit(&prober->probes);
	forget_lessons(prober);
	free(prober);
}

static bool may_start(const struct prober *prober, uint32_t tid)
{
	VECTOR_EACH(probe, &prober->probes) {
		if (probe->tid == tid)
			return false;
	}
	return prober->credit_ns > 0 && prober->probes.count < PROBE_LIMIT;
}

/* A failure costs as much as a burst, so that refusals are not asked for again and again. */
static bool start(struct prober *prober, const struct block_sample *seen, size_t step,
		  uint32_t hits)
{
	struct probe probe = {
		.block = seen->block,
		.step = step,
		.is_for_patterns = hits > LEARNING_HITS,
		.pid = seen->thread->process->pid,
		.tid = seen->thread->tid,
		.stack = seen->sample->stack,
		.bias = seen->bias,
		.started_ns = clock_monotonic_ns(),
	};
	uint64_t address = seen->block->code.steps.items[step].address + seen->bias;

	if (!burst_start(&probe.burst, prober->opener, probe.tid, address, hits)) {
		prober->refusal = errno == ESRCH ? prober->refusal : errno;
		prober->credit_ns -= LEARNING_HITS * HIT_COST_NS;
		return false;
	}
	probe.progress_ns = probe.started_ns;
	prober->has_worked = true;
	prober->credit_ns -= hits * HIT_COST_NS;
	VECTOR_PUSH(&prober->probes, probe);
	return true;
}

static bool can_move(const struct memory_step *use, const struct registers *registers)
{
	return use->size && (use->address.base >= 0 || use->address.index >= 0) &&
	       !step_uses_frame(use, arch_native(), registers);
}

/* The first that needs a burst, or else the count of steps. */
static size_t next_step(struct sampled_block *block, const struct registers *registers)
{
	size_t step = 0;

	for (; step < block->code.steps.count; step++) {
		if (!can_move(&block->code.steps.items[step].use, registers))
			block->states[step] = STEP_MEASURED;
	}
	for (step = 0; step < block->code.steps.count && block->states[step] == STEP_MEASURED;)
		step++;
	return step;
}

static void judge_if_measured(struct sampled_block *block)
{
	for (size_t step = 0; step < block->code.steps.count; step++) {
		if (block->states[step] != STEP_MEASURED)
			return;
	}
	block->is_judged |= !block->was_cut_short;
}

void prober_see(struct prober *prober, const struct block_sample *seen)
{
	struct sampled_block *block = seen->block;

	prober->samples++;
	block->samples++;
	block->latest_ns = seen->sample->time_ns;
	prober->credit_ns =
		MIN(CREDIT_LIMIT_NS, prober->credit_ns + seen->sample->weight / TIME_PARTS);
	if (block->has_burst || block->samples < MAX(block->due_samples, FIRST_SAMPLES) ||
	    block->samples < prober->samples / TIME_PARTS || !may_start(prober, seen->thread->tid))
		return;

	size_t step = next_step(block, seen->registers);

	if (step == block->code.steps.count) {
		judge_if_measured(block);
		block->was_cut_short = false;
		block->due_samples = block->samples * SAMPLE_GROWTH;
		memset(block->states, STEP_UNMEASURED, sizeof(block->states));
		return;
	}
	block->has_burst =
		start(prober, seen, step,
		      block->states[step] == STEP_SUSPECT ? block->suspect_hits : TRACE_WINDOW);
}

/* Valid until the next call. */
static struct lesson *lesson_of(struct prober *prober, uint32_t tid,
				const struct sampled_block *block, size_t step)
{
	uint64_t key = map_pair_key(tid, block->number * BLOCK_STEP_LIMIT + (uint32_t)step);
	uint32_t index = map_get(&prober->lesson_by_step, key);

	if (index != NO_INDEX)
		return &prober->lessons.items[index];
	if (prober->lessons.count == LESSON_LIMIT)
		forget_lessons(prober);
	map_put(&prober->lesson_by_step, key,
		(uint32_t)VECTOR_PUSH(&prober->lessons, (struct lesson){0}));
	return &VECTOR_LAST(&prober->lessons);
}

uint64_t prober_recall(struct prober *prober, const struct block_sample *seen, size_t step)
{
	/* Only sharing needs these addresses. */
	if (seen->thread->process->thread_count < 2)
		return 0;

	struct lesson *lesson = lesson_of(prober, seen->thread->tid, seen->block, step);
	int64_t age_ns = seen->sample->time_ns - lesson->learned_ns;

	if (age_ns > RELEARN_NS && ++lesson->wishes >= WISHES_TO_LEARN &&
	    may_start(prober, seen->thread->tid)) {
		lesson->wishes = 0;
		start(prober, seen, step, LEARNING_HITS);
	}
	return age_ns < FORGET_NS ? lesson->address : 0;
}

/* The caller frees its addresses. */
static struct trace read_trace(const struct probe *probe)
{
	const struct access_block *code = &probe->block->code;
	uint32_t hits = burst_count_hits(&probe->burst);
	struct trace trace = {code, 0, NEW_ARRAY(uint64_t, hits * code->steps.count)};
	struct registers registers = {0};

	for (; trace.hits < hits &&
	       burst_read_registers(&probe->burst, (uint32_t)trace.hits, &registers);
	     trace.hits++)
		access_block_find_addresses(code, probe->step, registers.values, probe->bias,
					    trace.addresses + trace.hits * code->steps.count);
	return trace;
}

static void add_pattern(const struct prober *prober, const struct probe *probe,
			const struct trace *trace, size_t step, bool *is_done,
			struct found_patterns *found)
{
	struct sampled_block *block = probe->block;
	bool is_copy[BLOCK_STEP_LIMIT] = {0};
	struct access_pattern row = trace_find_pattern(trace, step, &prober->cache, is_copy);
	bool needs_more = block->states[step] == STEP_UNMEASURED && row.miss_share < 0 &&
			  access_pattern_is_suspect(&row, (uint32_t)prober->cache.line_bytes);

	row.stack = probe->stack;
	VECTOR_PUSH(found, (struct found_pattern){row, block->binary,
						  block->code.steps.items[step].address, probe->pid,
						  trace_address(trace, 0, step)});
	if (needs_more)
		block->suspect_hits = (uint32_t)MAX(
			TRACE_WINDOW, trace_accesses_to_fill(&prober->cache) / row.copies + 1);
	for (size_t i = step; i < block->code.steps.count; i++) {
		is_done[i] |= is_copy[i];
		if (is_copy[i])
			block->states[i] = needs_more ? STEP_SUSPECT : STEP_MEASURED;
	}
}

/* Code that runs on and still gives few hits is no tight loop. */
static bool is_too_slow_to_measure(const struct probe *probe)
{
	return probe->block->latest_ns - probe->progress_ns >= PATIENCE_NS / 2;
}

static void find_patterns(const struct prober *prober, const struct probe *probe,
			  const struct trace *trace, struct found_patterns *found)
{
	struct sampled_block *block = probe->block;
	bool is_done[BLOCK_STEP_LIMIT] = {0};
	/* A short burst at another step says nothing new of a suspect. */
	enum step_state state = block->states[probe->step];

	for (size_t step = 0; trace->hits >= FEWEST_PATTERN_HITS && step < block->code.steps.count;
	     step++) {
		if (is_done[step] || block->states[step] != state || !trace_address(trace, 0, step))
			continue;
		if (trace_fixed_address(trace, step))
			block->states[step] = STEP_MEASURED;
		else
			add_pattern(prober, probe, trace, step, is_done, found);
	}
	if (!is_done[probe->step])
		block->states[probe->step] = STEP_MEASURED;
	block->was_cut_short |= trace->hits < probe->burst.wanted_hits &&
				(state == STEP_SUSPECT || !is_too_slow_to_measure(probe));
	block->has_burst = false;
	judge_if_measured(block);
}

static void finish(struct prober *prober, struct probe *probe, struct found_patterns *found)
{
	const struct trace trace = read_trace(probe);

	prober->credit_ns += (int64_t)(probe->burst.wanted_hits - trace.hits) * HIT_COST_NS;
	for (size_t step = 0; trace.hits >= FEWEST_LEARNING_HITS && step < trace.block->steps.count;
	     step++) {
		if (trace_address(&trace, 0, step))
			*lesson_of(prober, probe->tid, probe->block, step) = (struct lesson){
				trace_fixed_address(&trace, step), probe->started_ns};
	}
	if (probe->is_for_patterns)
		find_patterns(prober, probe, &trace, found);
	free(trace.addresses);
	burst_deinit(&probe->burst);
}

/* Progress renews the patience, since a thread may get only a small share of a CPU. */
static bool keep_waiting(struct probe *probe, int64_t now_ns)
{
	uint32_t hits = burst_count_hits(&probe->burst);

	if (hits >= probe->progress_hits + FEWEST_PATTERN_HITS) {
		probe->progress_hits = hits;
		probe->progress_ns = now_ns;
	}
	return hits < probe->burst.wanted_hits && now_ns - probe->progress_ns < PATIENCE_NS;
}

void prober_tend(struct prober *prober, bool is_last, struct found_patterns *found)
{
	int64_t now_ns = clock_monotonic_ns();

	for (size_t i = prober->probes.count; i-- > 0;) {
		struct probe *probe = &prober->probes.items[i];

		if (keep_waiting(probe, now_ns) && !is_last)
			continue;
		finish(prober, probe, found);
		*probe = prober->probes.items[--prober->probes.count];
	}
	if (is_last)
		forget_lessons(prober);
}

bool prober_misses_hot_code(const struct block_table *table, uint64_t least_samples)
{
	VECTOR_EACH(block, &table->blocks) {
		if (!(*block)->is_judged && (*block)->samples >= MAX(least_samples, FIRST_SAMPLES))
			return true;
	}
	return false;
}

int prober_refusal(const struct prober *prober)
{
	return prober->has_worked ? 0 : prober->refusal;
}
