#include "agent/analyses/memory/trace.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "core/base/map.h"
#include "core/base/memory.h"

#define FIXED_SHARE 0.9

/* The other moves are those to the next row or tile. */
#define STEADY_SHARE 0.6

typedef uint64_t trace_reader(const struct trace *trace, size_t index, size_t step);

static uint64_t move_after(const struct trace *trace, size_t hit, size_t step)
{
	return trace_address(trace, hit + 1, step) - trace_address(trace, hit, step);
}

/* The value that at least that share have, which is over half; or else 0. By Boyer and Moore's
 * vote. */
static uint64_t usual_value(const struct trace *trace, size_t step, trace_reader *read,
			    size_t count, double share)
{
	uint64_t leader = 0;
	size_t votes = 0;

	for (size_t i = 0; i < count; i++) {
		leader = votes ? leader : read(trace, i, step);
		votes = read(trace, i, step) == leader ? votes + 1 : votes - 1;
	}
	votes = 0;
	for (size_t i = 0; i < count; i++)
		votes += read(trace, i, step) == leader;
	return (double)votes >= share * (double)count ? leader : 0;
}

uint64_t trace_fixed_address(const struct trace *trace, size_t step)
{
	return usual_value(trace, step, trace_address, trace->hits, FIXED_SHARE);
}

static int64_t stride_of(const struct trace *trace, size_t step)
{
	return (int64_t)usual_value(trace, step, move_after, trace->hits - 1, STEADY_SHARE);
}

/* Steps that are alike, move together, and lie within one stride of each other. */
struct siblings {
	size_t steps[BLOCK_STEP_LIMIT];
	uint64_t phases[BLOCK_STEP_LIMIT]; /* how far into the stride, from the first step */
	size_t count;
};

static void find_siblings(const struct trace *trace, size_t first, int64_t stride,
			  struct siblings *out)
{
	const struct memory_step *own = &trace->block->steps.items[first].use;
	int64_t length = llabs(stride);

	for (size_t step = first; step < trace->block->steps.count; step++) {
		const struct memory_step *other = &trace->block->steps.items[step].use;
		int64_t distance =
			(int64_t)(trace_address(trace, 0, step) - trace_address(trace, 0, first));

		if (other->size != own->size || other->reads != own->reads ||
		    other->writes != own->writes || distance <= -length || distance >= length ||
		    stride_of(trace, step) != stride)
			continue;
		out->steps[out->count] = step;
		out->phases[out->count++] = (uint64_t)(distance < 0 ? distance + length : distance);
	}
}

static bool repeats_every(const struct siblings *siblings, uint64_t period, uint64_t length)
{
	size_t found = 0;

	for (size_t i = 0; i < siblings->count; i++) {
		size_t next = 0;

		while (next < siblings->count &&
		       siblings->phases[next] != (siblings->phases[i] + period) % length)
			next++;
		found += next < siblings->count;
	}
	return found == siblings->count;
}

/* A loop that is unrolled N times uses the same places in each Nth of its stride. Returns N. */
static uint32_t find_copies(const struct trace *trace, size_t step, int64_t stride, bool *is_copy)
{
	struct siblings siblings = {0};
	uint64_t length = (uint64_t)llabs(stride);

	find_siblings(trace, step, stride, &siblings);

	size_t copies = MAX(siblings.count, 1);

	while (copies > 1 &&
	       (length % copies || !repeats_every(&siblings, length / copies, length)))
		copies--;
	for (size_t i = 0; i < siblings.count; i++)
		is_copy[siblings.steps[i]] = siblings.phases[i] % (length / copies) == 0;
	return (uint32_t)copies;
}

/* Sets "used_bytes" and "new_line_share". */
static void measure_use(const struct trace *trace, const bool *is_copy, uint64_t line_bytes,
			struct access_pattern *pattern)
{
	size_t hits = MIN(trace->hits, MAX(1, TRACE_WINDOW / pattern->copies));
	size_t step_count = trace->block->steps.count;
	AUTO(map) struct map lines = {0};
	AUTO(map) struct map bytes = {0};

	for (size_t i = 0; i < hits * step_count; i++) {
		if (is_copy[i % step_count])
			map_put(&lines, trace->addresses[i] / line_bytes, 0);
	}
	for (size_t i = 0; i < hits * step_count; i++) {
		uint64_t start = trace->addresses[i];

		for (uint64_t byte = start;
		     start && byte - start < trace->block->steps.items[i % step_count].use.size;
		     byte++) {
			if (map_get(&lines, byte / line_bytes) != NO_INDEX)
				map_put(&bytes, byte, 0);
		}
	}
	pattern->used_bytes = (double)bytes.count / (double)lines.count;
	pattern->new_line_share = MIN(1, (double)lines.count / (double)(hits * pattern->copies));
}

/* `set` has the most recently used line first. Returns whether it had this one. */
static bool touch(uint64_t *set, size_t ways, uint64_t line)
{
	size_t way = 0;

	while (way < ways - 1 && set[way] != line)
		way++;

	bool had_it = set[way] == line;

	memmove(set + 1, set, way * sizeof(*set));
	set[0] = line;
	return had_it;
}

static double model_misses(const struct trace *trace, const bool *is_copy,
			   const struct cache_shape *cache)
{
	size_t ways = (size_t)cache->ways;
	size_t sets = (size_t)(cache->size_bytes / cache->line_bytes) / ways;
	size_t step_count = trace->block->steps.count;
	AUTO_FREE uint64_t *lines = NEW_ARRAY(uint64_t, sets * ways);
	double accesses = 0;
	double misses = 0;

	for (size_t i = 0; i < trace->hits * step_count; i++) {
		uint64_t line = trace->addresses[i] / (uint64_t)cache->line_bytes;
		bool is_miss = line && !touch(lines + line % sets * ways, ways, line);

		accesses += is_copy[i % step_count];
		misses += is_copy[i % step_count] && is_miss;
	}
	return misses / accesses;
}

struct access_pattern trace_find_pattern(const struct trace *trace, size_t step,
					 const struct cache_shape *cache,
					 bool is_copy[BLOCK_STEP_LIMIT])
{
	const struct memory_step *use = &trace->block->steps.items[step].use;
	int64_t stride = stride_of(trace, step);
	struct access_pattern pattern = {
		.block_start = trace->block->steps.items[0].address,
		.block_end = trace->block->end,
		.kind = stride ? PATTERN_STRIDED : PATTERN_IRREGULAR,
		.flags = (use->reads ? ACCESS_READS : 0) | (use->writes ? ACCESS_WRITES : 0),
		.size = use->size,
		.copies = stride ? find_copies(trace, step, stride, is_copy) : 1,
		.miss_share = -1,
	};

	is_copy[step] = true;
	pattern.accesses = (uint32_t)trace->hits * pattern.copies;
	pattern.stride_bytes = stride / pattern.copies;
	measure_use(trace, is_copy, (uint64_t)cache->line_bytes, &pattern);
	if (stride && llabs(pattern.stride_bytes) <= use->size) {
		pattern.kind = PATTERN_SEQUENTIAL;
		pattern.used_bytes = (double)cache->line_bytes;
	}
	if (pattern.accesses >= trace_accesses_to_fill(cache))
		pattern.miss_share = model_misses(trace, is_copy, cache);
	return pattern;
}
