/* The callers and the callees of one function. */
#include "core/base/memory.h"
#include "core/query/call_forest.h"
#include "core/query/describe.h"
#include "core/query/report.h"
#include "core/query/rows.h"

enum direction {
	CALLERS,
	CALLEES,
	DIRECTION_COUNT
};

struct neighbour {
	double total;
	uint32_t function;
	uint32_t open_calls; /* on the path from the root */
	bool has_real_call;  /* not only inlined ones */
};

struct neighbours {
	VECTOR(struct neighbour) list;
	struct map by_function;
};

struct call_walk {
	struct call_forest forest;
	uint32_t function;
	struct neighbours neighbours[DIRECTION_COUNT];
};

static void call_walk_deinit(struct call_walk *walk)
{
	vector_deinit(&walk->forest);
	for (size_t i = 0; i < DIRECTION_COUNT; i++) {
		vector_deinit(&walk->neighbours[i].list);
		map_deinit(&walk->neighbours[i].by_function);
	}
}
DEFINE_AUTO_DEINIT(call_walk)

/* Only the outermost of the same calls on a path counts, so recursion counts once. */
static void count_call(struct neighbours *neighbours, uint32_t function,
		       const struct call_node *callee, bool is_entering)
{
	uint32_t index = group_number(&neighbours->by_function, function);

	if (index == neighbours->list.count)
		VECTOR_PUSH(&neighbours->list, (struct neighbour){.function = function});

	struct neighbour *neighbour = &neighbours->list.items[index];

	neighbour->has_real_call |= !callee->is_inlined;
	if (!is_entering)
		neighbour->open_calls--;
	else if (neighbour->open_calls++ == 0)
		neighbour->total += callee->total;
}

static void visit(struct call_walk *walk, uint32_t node, bool is_entering)
{
	const struct call_node *callee = &walk->forest.items[node];
	uint32_t caller =
		callee->parent ? (uint32_t)walk->forest.items[callee->parent].function : NO_INDEX;

	if (callee->function == walk->function && caller != NO_INDEX)
		count_call(&walk->neighbours[CALLERS], caller, callee, is_entering);
	if (caller == walk->function)
		count_call(&walk->neighbours[CALLEES], callee->function, callee, is_entering);
}

static void walk_forest(struct call_walk *walk)
{
	const struct call_node *nodes = walk->forest.items;

	for (uint32_t node = nodes[0].first_child; node != NO_INDEX;) {
		uint32_t next = nodes[node].first_child;

		visit(walk, node, true);
		for (; next == NO_INDEX && node != 0; node = nodes[node].parent) {
			visit(walk, node, false);
			next = nodes[node].next_sibling;
		}
		node = next;
	}
}

static int compare_neighbours(const void *left_item, const void *right_item, void *context)
{
	const struct neighbour *left = left_item;
	const struct neighbour *right = right_item;
	int order = COMPARE(right->total, left->total);

	(void)context;
	return order ? order : COMPARE(left->function, right->function);
}

static json_t *neighbours_to_json(struct neighbours *neighbours, const struct profile *profile,
				  size_t limit)
{
	json_t *array = json_array();

	VECTOR_KEEP_FIRST(&neighbours->list, limit, compare_neighbours, NULL);
	VECTOR_EACH(neighbour, &neighbours->list) {
		json_t *json = json_object();

		describe_function(json, profile, neighbour->function);
		json_set_quantity(json, "total", neighbour->total);
		json_set_bool(json, "inlined", !neighbour->has_real_call);
		json_array_append_new(array, json);
	}
	return array;
}

struct error *query_calls(const struct profile *profile, const struct calls_request *request,
			  json_t **out)
{
	AUTO(weighing) struct weighing weighing = {0};
	AUTO(call_walk) struct call_walk walk = {.function = request->function};
	struct neighbours *callers = &walk.neighbours[CALLERS];
	struct neighbours *callees = &walk.neighbours[CALLEES];

	TRY(weighing_init(&weighing, profile, &request->selection));
	TRY(function_check(weighing.profile, request->function));
	walk.forest = call_forest_create(&weighing, NULL);
	walk_forest(&walk);

	json_t *json = weighing_to_json(&weighing);

	json_object_set_new(json, "function", function_row_to_json(&weighing, request->function));
	json_set_integer(json, "caller_count", (int64_t)callers->list.count);
	json_set_integer(json, "callee_count", (int64_t)callees->list.count);
	json_object_set_new(json, "callers",
			    neighbours_to_json(callers, weighing.profile, request->limit));
	json_object_set_new(json, "callees",
			    neighbours_to_json(callees, weighing.profile, request->limit));
	*out = json;
	return NULL;
}
