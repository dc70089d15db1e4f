#include "core/query/memory/patterns.h"

#include "core/base/memory.h"
#include "core/query/memory/places.h"
#include "core/query/memory/shared_lines.h"

#define WASTEFUL_MISS_SHARE 0.9

/* Each is held against the others of its instruction. A recording makes far fewer. */
#define BURST_LIMIT 64

static const char *const kind_names[PATTERN_KIND_COUNT] = {"sequential", "strided", "irregular"};

struct sorted_pattern {
	uint64_t location;
	const struct access_pattern *row;
};

/* The CPU time at each address that has any, and at all before it in the same module. */
struct code_cost {
	uint64_t key;
	struct amount so_far;
};

typedef VECTOR(struct code_cost) code_costs;

static uint64_t code_key(uint32_t module, uint64_t address)
{
	return map_pair_key(module, (uint32_t)MIN(address, UINT32_MAX));
}

static void add_up_code(const struct weighing *weighing, code_costs *costs)
{
	const struct profile *run = weighing->filter.run;
	AUTO_FREE struct amount *by_location = NEW_ARRAY(struct amount, run->locations.count);
	struct amount so_far = {0};

	VECTOR_EACH(sample, &run->samples) {
		if (weighing_takes(weighing, sample))
			amount_add(&by_location[run->stacks.items[sample->stack].location],
				   (struct amount){weighing_value(weighing, sample), 1});
	}
	for (size_t i = 0; i < run->locations.count; i++) {
		const struct location *location = &run->locations.items[i];

		if (by_location[i].samples)
			VECTOR_PUSH(costs, (struct code_cost){
						   code_key(location->module, location->address),
						   by_location[i]});
	}
	VECTOR_SORT_BY(costs, key);
	VECTOR_EACH(cost, costs) {
		amount_add(&so_far, cost->so_far);
		cost->so_far = so_far;
	}
}

static struct amount cost_before(const code_costs *costs, uint64_t key)
{
	size_t count = key ? VECTOR_UPPER_BOUND(costs, key, key - 1) : 0;

	return count ? costs->items[count - 1].so_far : (struct amount){0};
}

static struct amount block_cost(const struct profile *run, const code_costs *costs,
				const struct access_pattern *row)
{
	uint32_t module = run->locations.items[row->location].module;
	struct amount before = cost_before(costs, code_key(module, row->block_start));
	struct amount through =
		cost_before(costs, code_key(module, MAX(row->block_start, row->block_end)));

	return (struct amount){through.value - before.value, through.samples - before.samples};
}

static bool agree(const struct access_pattern *one, const struct access_pattern *other)
{
	return one->kind == other->kind && one->stride_bytes == other->stride_bytes;
}

static struct hot_pattern choose_among(const struct sorted_pattern *bursts, size_t count)
{
	struct hot_pattern best = {bursts[0].row, count};

	for (size_t i = 0; i < count; i++) {
		size_t agreeing = 0;

		for (size_t j = 0; j < count; j++)
			agreeing += agree(bursts[i].row, bursts[j].row);
		if (agreeing > best.agreeing ||
		    (agreeing == best.agreeing && bursts[i].row->accesses > best.row->accesses))
			best = (struct hot_pattern){bursts[i].row, count, agreeing};
	}
	return best;
}

static int compare_costs(const void *left, const void *right)
{
	const struct hot_pattern *first = left;
	const struct hot_pattern *second = right;

	return COMPARE(second->cost.value, first->cost.value) ?: COMPARE(second->is_wasteful, first->is_wasteful)
		       ?: COMPARE(first->row, second->row);
}

void hot_patterns_find(const struct weighing *weighing, struct hot_patterns *out)
{
	const struct profile *run = weighing->filter.run;
	AUTO_VECTOR VECTOR(struct sorted_pattern) bursts = {0};
	AUTO_VECTOR code_costs costs = {0};

	if (!run->patterns.count)
		return;
	add_up_code(weighing, &costs);
	VECTOR_EACH(row, &run->patterns)
		VECTOR_PUSH(&bursts, (struct sorted_pattern){row->location, row});
	VECTOR_SORT_BY(&bursts, location);
	for (size_t start = 0, end = 0; start < bursts.count; start = end) {
		end = VECTOR_UPPER_BOUND(&bursts, location, bursts.items[start].location);

		struct hot_pattern pattern =
			choose_among(bursts.items + start, MIN(end - start, BURST_LIMIT));

		pattern.cost = block_cost(run, &costs, pattern.row);
		pattern.is_wasteful =
			access_pattern_is_suspect(pattern.row, profile_line_bytes(run)) &&
			pattern.row->miss_share >= WASTEFUL_MISS_SHARE &&
			2 * pattern.agreeing > pattern.bursts;
		if (pattern.cost.samples)
			VECTOR_PUSH(out, pattern);
	}
	VECTOR_SORT(out, compare_costs);
}

json_t *hot_pattern_to_json(const struct weighing *weighing, const struct hot_pattern *pattern)
{
	const struct profile *run = weighing->filter.run;
	const struct access_pattern *row = pattern->row;
	json_t *json = json_object();

	describe_instruction(json, run, row->location, row->stack);
	json_set_text(json, "kind", kind_names[row->kind]);
	json_set_bool(json, "wasteful", pattern->is_wasteful);
	json_set_bool(json, "reads", row->flags & ACCESS_READS);
	json_set_bool(json, "writes", row->flags & ACCESS_WRITES);
	json_set_text(json, "data", row->object ? profile_string(run, row->object) : NULL);
	json_set_integer(json, "size", row->size);
	json_set_quantity(json, "stride_bytes",
			  row->kind == PATTERN_IRREGULAR ? NAN : (double)row->stride_bytes);
	json_set_quantity(json, "used_bytes", rint(row->used_bytes));
	json_set_integer(json, "copies", row->copies);
	json_set_integer(json, "bursts", (int64_t)pattern->bursts);
	json_set_integer(json, "agreeing", (int64_t)pattern->agreeing);
	json_set_quantity(json, "time_ns", pattern->cost.value);
	json_set_quantity(json, "share", pattern->cost.value / weighing->total.value);
	return json;
}
