/* Call trees as JSON. */
#include "core/query/call_tree.h"
#include "core/query/describe.h"
#include "core/query/report.h"

static json_t *add_column(json_t *nodes, const char *prefix, const char *name)
{
	AUTO_FREE char *key = text_format("%s%s", prefix, name);
	json_t *column = json_array();

	json_object_set_new(nodes, key, column);
	return column;
}

static void add_cost_columns(json_t *nodes, const struct call_tree *tree, size_t side,
			     const char *prefix)
{
	json_t *selves = add_column(nodes, prefix, "self");
	json_t *totals = add_column(nodes, prefix, "total");

	VECTOR_EACH(node, &tree->nodes) {
		json_array_append_new(selves, json_quantity(node->self[side]));
		json_array_append_new(totals, json_quantity(node->total[side]));
	}
}

static void add_shape_columns(json_t *nodes, const struct call_tree *tree)
{
	json_t *parents = add_column(nodes, "", "parent");
	json_t *inlined = add_column(nodes, "", "inlined");
	json_t *omitted = add_column(nodes, "", "omitted");

	VECTOR_EACH(node, &tree->nodes) {
		json_array_append_new(parents, json_integer((int32_t)node->parent));
		json_array_append_new(inlined, json_integer(node->is_inlined));
		json_array_append_new(omitted, json_integer(node->omitted));
	}
}

void call_tree_set_json(json_t *json, const struct call_tree *tree,
			const char *const prefixes[TREE_SIDE_LIMIT], tree_describer *describe,
			const void *context)
{
	AUTO(map) struct map listed = {0};
	json_t *functions = json_array();
	json_t *nodes = json_object();
	json_t *column = add_column(nodes, "", "function");

	json_array_append_new(column, json_integer(-1));
	for (size_t i = 1; i < tree->nodes.count; i++) {
		uint32_t number = tree->nodes.items[i].function;

		json_array_append_new(column, json_integer(group_number(&listed, number)));
		if (listed.count == json_array_size(functions))
			continue;

		json_t *function = describe(number, context);

		json_set_bool(function, "matches", tree->matches && tree->matches[number]);
		json_array_append_new(functions, function);
	}
	add_shape_columns(nodes, tree);
	for (size_t side = 0; side < TREE_SIDE_LIMIT && prefixes[side]; side++) {
		AUTO_FREE char *total = text_format("%stotal", prefixes[side]);
		AUTO_FREE char *matched = text_format("%smatched", prefixes[side]);

		json_set_quantity(json, total, tree->nodes.items[0].total[side]);
		json_set_quantity(json, matched, tree->matches ? tree->matched[side] : NAN);
		add_cost_columns(nodes, tree, side, prefixes[side]);
	}
	json_set_integer(json, "root", tree->root);
	json_object_set_new(json, "functions", functions);
	json_object_set_new(json, "nodes", nodes);
}

static json_t *function_to_json(uint32_t function, const void *profile)
{
	json_t *json = json_object();

	describe_function(json, profile, function);
	return json;
}

struct error *query_tree(const struct profile *profile, const struct tree_request *request,
			 json_t **out)
{
	AUTO(weighing) struct weighing weighing = {0};
	AUTO(call_tree) struct call_tree tree = {0};
	const struct tree_side sides[TREE_SIDE_LIMIT] = {{&weighing, NULL, 1}, {.divisor = 1}};

	TRY(weighing_init(&weighing, profile, &request->selection));
	TRY(call_tree_init(&tree, sides, weighing.profile->functions.count, &request->shape));
	*out = weighing_to_json(&weighing);
	call_tree_set_json(*out, &tree, (const char *const[]){"", NULL}, function_to_json,
			   weighing.profile);
	return NULL;
}
