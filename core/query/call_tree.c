/*
 * The tree is never built whole. A branch is a list of places in the forests, and it is split by
 * function only once it is among the heaviest, so the work follows what is shown.
 */
#include "core/query/call_tree.h"

#include "core/base/memory.h"
#include "core/query/describe.h"

enum {
	DEFAULT_NODES = 2000,
	NODE_LIMIT = 20000,
	/* Inverted, a deep recursion takes a step for every stack at every level of the tree. */
	FREE_STEPS = 20 * 1000 * 1000,
	STEPS_PER_CALL = 32,
};

/* Top-down, a node with all below it. Inverted, a node that the samples of `value` have reached. */
struct place {
	double value;
	uint32_t node;
	uint32_t next;
};

struct branch {
	struct tree_node node;
	uint32_t first_place[TREE_SIDE_LIMIT];
	uint32_t depth;
};

struct growth {
	const struct tree_side *sides;
	bool is_inverted;
	struct call_forest forests[TREE_SIDE_LIMIT];
	VECTOR(struct place) places;
	uint32_t free_place;
	size_t steps;
	VECTOR(struct branch) branches;
	size_t first_child;	      /* of the branch that is being split */
	uint32_t *branch_of_number;   /* its children; what is below `first_child` is stale */
	VECTOR(uint32_t) heap;	      /* branches whose parent is in the tree, heaviest first */
	bool *goals;		      /* by number; NULL unless the tree grows toward some */
	bool *leads[TREE_SIDE_LIMIT]; /* whether a forest's node is on the way to one */
};

static void growth_deinit(struct growth *growth)
{
	for (size_t side = 0; side < TREE_SIDE_LIMIT; side++) {
		vector_deinit(&growth->forests[side]);
		free(growth->leads[side]);
	}
	free(growth->goals);
	vector_deinit(&growth->places);
	vector_deinit(&growth->branches);
	vector_deinit(&growth->heap);
	free(growth->branch_of_number);
}
DEFINE_AUTO_DEINIT(growth)

static void add_place(struct growth *growth, uint32_t *first, uint32_t node, double value)
{
	struct place place = {value, node, *first};

	/* Callers are often shared, and then the same walk serves many samples. */
	if (*first != NO_INDEX && growth->places.items[*first].node == node) {
		growth->places.items[*first].value += value;
	} else if (growth->free_place == NO_INDEX) {
		*first = (uint32_t)VECTOR_PUSH(&growth->places, place);
	} else {
		*first = growth->free_place;
		growth->free_place = growth->places.items[*first].next;
		growth->places.items[*first] = place;
	}
}

static struct branch empty_branch(uint32_t function)
{
	return (struct branch){
		.node = {.function = function, .parent = NO_INDEX, .is_inlined = true},
		.first_place = {NO_INDEX, NO_INDEX}};
}

static void add_to_child(struct growth *growth, size_t side, uint32_t node, double value)
{
	const struct call_node *call = &growth->forests[side].items[node];
	uint32_t *index = &growth->branch_of_number[call->function];

	if (*index < growth->first_child)
		*index = (uint32_t)VECTOR_PUSH(&growth->branches, empty_branch(call->function));

	struct branch *child = &growth->branches.items[*index];

	child->node.total[side] += value;
	child->node.is_inlined &= call->is_inlined;
	add_place(growth, &child->first_place[side], node, value);
}

/* These hand a place on to the children, and return what none of them gets. */
static double step_to_callees(struct growth *growth, size_t side, struct place place)
{
	const struct call_node *nodes = growth->forests[side].items;

	for (uint32_t child = nodes[place.node].first_child; child != NO_INDEX;
	     child = nodes[child].next_sibling)
		add_to_child(growth, side, child, nodes[child].total);
	return nodes[place.node].self;
}

static double step_to_caller(struct growth *growth, size_t side, struct place place)
{
	const struct call_forest *forest = &growth->forests[side];
	uint32_t parent = forest->items[place.node].parent;

	if (parent == 0)
		return place.value;
	if (parent != NO_INDEX) {
		add_to_child(growth, side, parent, place.value);
		return 0;
	}
	for (uint32_t i = 1; i < forest->count; i++) {
		if (forest->items[i].has_samples)
			add_to_child(growth, side, i, forest->items[i].self);
	}
	return 0;
}

/* Moves a branch into the tree, and makes its children the last branches. */
static void add_node(struct growth *growth, struct call_tree *tree, uint32_t index)
{
	struct branch branch = growth->branches.items[index];

	growth->first_child = growth->branches.count;
	for (size_t side = 0; side < TREE_SIDE_LIMIT; side++) {
		for (uint32_t at = branch.first_place[side]; at != NO_INDEX;) {
			struct place place = growth->places.items[at];

			growth->places.items[at].next = growth->free_place;
			growth->free_place = at;
			branch.node.self[side] += growth->is_inverted
							  ? step_to_caller(growth, side, place)
							  : step_to_callees(growth, side, place);
			at = place.next;
			growth->steps++;
		}
		branch.node.self[side] /= growth->sides[side].divisor;
		branch.node.total[side] /= growth->sides[side].divisor;
	}
	for (size_t i = growth->first_child; i < growth->branches.count; i++) {
		growth->branches.items[i].node.parent = (uint32_t)tree->nodes.count;
		growth->branches.items[i].depth = branch.depth + 1;
	}
	branch.node.omitted = (uint32_t)(growth->branches.count - growth->first_child);
	if (branch.node.parent != NO_INDEX)
		tree->nodes.items[branch.node.parent].omitted--;
	VECTOR_PUSH(&tree->nodes, branch.node);
}

static double weight_of(const struct growth *growth, uint32_t branch)
{
	const double *totals = growth->branches.items[branch].node.total;
	double first = fabs(totals[0] / growth->sides[0].divisor);
	double second = fabs(totals[1] / growth->sides[1].divisor);

	return first > second ? first : second;
}

static bool is_heavier(const struct growth *growth, uint32_t left, uint32_t right)
{
	int order = COMPARE(weight_of(growth, left), weight_of(growth, right));

	return order ? order > 0 : left < right;
}

static void heap_push(struct growth *growth, uint32_t branch)
{
	size_t at = VECTOR_PUSH(&growth->heap, branch);
	uint32_t *heap = growth->heap.items;

	for (; at > 0 && is_heavier(growth, branch, heap[(at - 1) / 2]); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = branch;
}

static uint32_t heap_pop(struct growth *growth)
{
	uint32_t *heap = growth->heap.items;
	uint32_t top = heap[0];
	uint32_t last = heap[--growth->heap.count];
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < growth->heap.count; at = child) {
		child += child + 1 < growth->heap.count &&
			 is_heavier(growth, heap[child + 1], heap[child]);
		if (!is_heavier(growth, heap[child], last))
			break;
		heap[at] = heap[child];
	}
	heap[at] = last;
	return top;
}

/* What is not reached by then counts as omitted, as it does past the limit of nodes. */
static bool has_steps_left(const struct growth *growth)
{
	size_t calls = growth->forests[0].count + growth->forests[1].count;

	return growth->steps < FREE_STEPS + STEPS_PER_CALL * calls;
}

static void add_top_node(struct growth *growth, struct call_tree *tree)
{
	struct branch top = empty_branch(NO_INDEX);

	top.node.is_inlined = false;
	for (size_t side = 0; side < TREE_SIDE_LIMIT && growth->sides[side].weighing; side++) {
		growth->forests[side] = call_forest_create(growth->sides[side].weighing,
							   growth->sides[side].numbers);
		top.node.total[side] = growth->sides[side].weighing->total.value;
		add_place(growth, &top.first_place[side], 0, 0);
	}
	add_node(growth, tree, (uint32_t)VECTOR_PUSH(&growth->branches, top));
}

/* A link may have been made under another selection, so a path that leads nowhere is no error. */
static void follow_path(struct growth *growth, struct call_tree *tree, const char *path,
			size_t number_count)
{
	AUTO(text_list) struct text_list steps = {0};

	selection_split(path, &steps);
	VECTOR_EACH(step, &steps) {
		uint32_t number = selection_index(*step, number_count);

		if (number == NO_INDEX || growth->branch_of_number[number] < growth->first_child)
			break;
		add_node(growth, tree, growth->branch_of_number[number]);
	}
	tree->root = (uint32_t)tree->nodes.count - 1;
}

static bool is_on_the_way(const struct growth *growth, const struct call_tree *tree,
			  const struct branch *branch)
{
	uint32_t parent = tree->nodes.items[branch->node.parent].function;

	if (parent != NO_INDEX && growth->goals[parent])
		return false;
	for (size_t side = 0; side < TREE_SIDE_LIMIT; side++) {
		for (uint32_t at = branch->first_place[side]; at != NO_INDEX;
		     at = growth->places.items[at].next) {
			if (growth->leads[side][growth->places.items[at].node])
				return true;
		}
	}
	return false;
}

static void add_heaviest(struct growth *growth, struct call_tree *tree,
			 const struct tree_shape *shape)
{
	size_t last_depth = shape->depth ? tree->root + shape->depth : SIZE_MAX;

	for (size_t left = shape->limit ? shape->limit : DEFAULT_NODES; left > 0; left--) {
		for (size_t i = growth->first_child; i < growth->branches.count; i++) {
			const struct branch *branch = &growth->branches.items[i];

			if (branch->depth <= last_depth &&
			    (!growth->goals || is_on_the_way(growth, tree, branch)))
				heap_push(growth, (uint32_t)i);
		}
		if (growth->heap.count == 0 || !has_steps_left(growth))
			return;
		add_node(growth, tree, heap_pop(growth));
	}
}

static void mark_matches(bool *matches, const struct tree_side *side, const char *search)
{
	const struct profile *profile = side->weighing->profile;

	for (uint32_t i = 0; i < profile->functions.count; i++)
		matches[side->numbers ? side->numbers[i] : i] |= function_fits(profile, i, search);
}

static double matched_cost(const struct call_forest *forest, const bool *matches)
{
	AUTO_FREE bool *is_matched = NEW_ARRAY(bool, forest->count);
	double cost = 0;

	for (size_t i = 1; i < forest->count; i++) {
		const struct call_node *node = &forest->items[i];

		is_matched[i] = is_matched[node->parent] | matches[node->function];
		cost += is_matched[i] ? node->self : 0;
	}
	return cost;
}

static void find_matches(const struct growth *growth, struct call_tree *tree, const char *text,
			 size_t number_count)
{
	AUTO_FREE char *search = text_trim(text ? text : "");

	if (!*search)
		return;
	tree->matches = NEW_ARRAY(bool, number_count);
	for (size_t side = 0; side < TREE_SIDE_LIMIT && growth->sides[side].weighing; side++)
		mark_matches(tree->matches, &growth->sides[side], search);
	for (size_t side = 0; side < TREE_SIDE_LIMIT; side++)
		tree->matched[side] = matched_cost(&growth->forests[side], tree->matches) /
				      growth->sides[side].divisor;
}

/* Top-down, the way to a goal is through its callers. Inverted, it is through its callees. */
static bool *find_leads(const struct growth *growth, const struct call_forest *forest)
{
	bool *leads = NEW_ARRAY(bool, forest->count);

	for (size_t step = 1; step < forest->count; step++) {
		size_t i = growth->is_inverted ? step : forest->count - step;
		const struct call_node *node = &forest->items[i];

		leads[i] |= growth->goals[node->function];
		if (growth->is_inverted)
			leads[i] |= leads[node->parent];
		else
			leads[node->parent] |= leads[i];
	}
	return leads;
}

static struct error *find_goals(struct growth *growth, const struct call_tree *tree,
				const char *toward, size_t number_count)
{
	if (!toward || !*toward)
		return NULL;

	bool is_search = text_equals(toward, "search");
	uint32_t goal = selection_index(toward, NO_INDEX);

	if (is_search ? !tree->matches : goal == NO_INDEX)
		return error_with_field(
			error_create(ERROR_INVALID,
				     "Give a function's id, or \"search\" beside a `search`.",
				     "A tree cannot grow toward \"%s\"", toward),
			"toward");
	growth->goals = NEW_ARRAY(bool, number_count);
	for (size_t number = 0; number < number_count; number++)
		growth->goals[number] = is_search ? tree->matches[number] : number == goal;
	for (size_t side = 0; side < TREE_SIDE_LIMIT; side++)
		growth->leads[side] = find_leads(growth, &growth->forests[side]);
	return NULL;
}

struct error *call_tree_init(struct call_tree *tree, const struct tree_side sides[TREE_SIDE_LIMIT],
			     size_t number_count, const struct tree_shape *shape)
{
	AUTO(growth) struct growth growth = {.sides = sides, .free_place = NO_INDEX};

	if (shape->limit > NODE_LIMIT)
		return error_with_field(error_create(ERROR_INVALID, "Ask for the rest by `path`.",
						     "A tree has at most %d nodes", NODE_LIMIT),
					"limit");
	TRY(selection_read_switch(shape->inverted, "inverted", &growth.is_inverted));
	growth.branch_of_number = NEW_ARRAY(uint32_t, number_count);
	add_top_node(&growth, tree);
	follow_path(&growth, tree, shape->path, number_count);
	growth.steps = 0;
	find_matches(&growth, tree, shape->search, number_count);
	TRY(find_goals(&growth, tree, shape->toward, number_count));
	add_heaviest(&growth, tree, shape);
	return NULL;
}

void call_tree_deinit(struct call_tree *tree)
{
	vector_deinit(&tree->nodes);
	free(TAKE(tree->matches));
}
