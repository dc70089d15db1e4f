#include "core/query/memory/measured_loads.h"

#include "core/query/memory/places.h"
#include "core/query/memory/shared_lines.h"

static const char *const level_names[LEVEL_COUNT] = {
	"unknown",	 "L1",	   "fill buffer",   "beyond L1", "L2", "L3",
	"another cache", "memory", "remote memory",
};

struct measured {
	const struct data_access *example;
	int64_t samples;
	int64_t hitm;
	int64_t timed; /* those with a latency */
	double cycles;
	uint32_t flags;
	int64_t levels[LEVEL_COUNT];
};

static int compare_costs(const void *left, const void *right, void *context)
{
	const struct measured *first = left;
	const struct measured *second = right;

	(void)context;
	return COMPARE(second->cycles, first->cycles) ?: COMPARE(second->samples, first->samples)
		       ?: COMPARE(first->example, second->example);
}

static void add_access(struct measured *sum, const struct data_access *access)
{
	sum->samples++;
	sum->hitm += !!(access->flags & ACCESS_HITM);
	sum->timed += access->latency > 0;
	sum->cycles += access->latency;
	sum->flags |= access->flags;
	sum->levels[access->level]++;
}

static json_t *measured_to_json(const struct profile *profile, const struct measured *sum)
{
	json_t *json = json_object();
	json_t *sources = json_object();

	for (size_t level = 0; level < LEVEL_COUNT; level++) {
		if (sum->levels[level])
			json_set_integer(sources, level_names[level], sum->levels[level]);
	}
	describe_instruction(json, profile, sum->example->location, sum->example->stack);
	json_set_bool(json, "reads", sum->flags & ACCESS_READS);
	json_set_bool(json, "writes", sum->flags & ACCESS_WRITES);
	json_set_integer(json, "samples", sum->samples);
	json_set_integer(json, "hitm", sum->hitm);
	json_set_quantity(json, "latency_cycles",
			  sum->timed ? sum->cycles / (double)sum->timed : NAN);
	json_object_set_new(json, "sources", sources);
	return json;
}

json_t *measured_loads_to_json(const struct filter *filter, size_t limit)
{
	AUTO_VECTOR VECTOR(struct measured) sums = {0};
	AUTO(map) struct map by_location = {0};
	json_t *rows = json_array();

	VECTOR_EACH(access, &filter->run->accesses) {
		if (!(access->flags & ACCESS_HARDWARE) || !filter_takes_access(filter, access))
			continue;

		uint32_t index = map_get(&by_location, access->location);

		if (index >= sums.count) {
			index = (uint32_t)VECTOR_PUSH(&sums, (struct measured){access});
			map_put(&by_location, access->location, index);
		}
		add_access(&sums.items[index], access);
	}
	VECTOR_KEEP_FIRST(&sums, limit, compare_costs, NULL);
	VECTOR_EACH(sum, &sums)
		json_array_append_new(rows, measured_to_json(filter->run, sum));
	return rows;
}
