/* Loops are found as Havlak does: innermost first, from the back edges of a depth-first search. */
#include "core/disasm/flow_graph.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"

/* Each edge is on two linked lists: of its source, and of its destination. */
struct edge {
	uint32_t from;
	uint32_t to;
	uint32_t next_out;
	uint32_t next_in;
};

struct node {
	uint32_t first_out; /* the search uses this list up */
	uint32_t first_in;
	uint32_t number; /* in the order of the search; NO_INDEX if it is not reached */
	uint32_t last_descendant;
	uint32_t leader; /* towards the header of the outermost loop found around it so far */
	bool is_padding;
};

typedef VECTOR(uint32_t) index_vector;

struct search {
	struct flow_graph *graph;
	const struct instruction_list *instructions;
	const struct flow_link *links;
	struct node *nodes; /* for each block */
	VECTOR(struct edge) edges;
	index_vector order;
};

static bool goes_on(const struct search *search, size_t index)
{
	return flow_goes_on(search->instructions->items[index].flow) &&
	       !search->links[index].never_returns && index + 1 < search->instructions->count &&
	       !search->links[index + 1].starts_part;
}

static void find_blocks(struct search *search)
{
	const struct placed_instruction *items = search->instructions->items;
	size_t count = search->instructions->count;
	struct flow_graph *graph = search->graph;
	AUTO_FREE bool *is_first = NEW_ARRAY(bool, count + 1);
	bool is_gap = false;

	for (size_t i = 0; i < count; i++) {
		bool ends_gap = is_gap && !items[i].is_padding;

		is_first[i] |= i == 0 || ends_gap;
		is_gap = !goes_on(search, i) || (is_gap && !ends_gap);
		is_first[i + 1] |= !goes_on(search, i) || items[i].flow == FLOW_BRANCH;
		if (search->links[i].target != NO_INDEX)
			is_first[search->links[i].target] = true;
	}
	graph->block_of_instruction = NEW_ARRAY(uint32_t, count);
	for (uint32_t i = 0; i < count; i++) {
		if (is_first[i])
			VECTOR_PUSH(&graph->blocks, (struct block){i, 0, NO_INDEX});
		VECTOR_LAST(&graph->blocks).count++;
		graph->block_of_instruction[i] = (uint32_t)graph->blocks.count - 1;
	}
}

static void add_edge(struct search *search, uint32_t from, uint32_t to)
{
	struct edge edge = {from, to, search->nodes[from].first_out, search->nodes[to].first_in};
	uint32_t index = (uint32_t)VECTOR_PUSH(&search->edges, edge);

	search->nodes[from].first_out = index;
	search->nodes[to].first_in = index;
}

static uint32_t last_instruction(const struct search *search, uint32_t block)
{
	const struct block *row = &search->graph->blocks.items[block];

	return row->first + row->count - 1;
}

static void add_direct_edges(struct search *search)
{
	const struct flow_graph *graph = search->graph;

	for (uint32_t i = 0; i < graph->blocks.count; i++) {
		uint32_t target = search->links[last_instruction(search, i)].target;

		if (target != NO_INDEX)
			add_edge(search, i, graph->block_of_instruction[target]);
	}
	for (uint32_t i = 0; i < graph->blocks.count; i++) {
		uint32_t first = graph->blocks.items[i].first;
		struct node *node = &search->nodes[i];

		node->is_padding = search->instructions->items[first].is_padding &&
				   node->first_in == NO_INDEX && !search->links[first].is_entry;
		if (!node->is_padding && goes_on(search, last_instruction(search, i)))
			add_edge(search, i, i + 1);
	}
}

static bool is_reached_from_another(const struct search *search, uint32_t block)
{
	for (uint32_t edge = search->nodes[block].first_in; edge != NO_INDEX;
	     edge = search->edges.items[edge].next_in) {
		if (search->edges.items[edge].from != block)
			return true;
	}
	return false;
}

static void add_switch_edges(struct search *search)
{
	uint32_t dispatcher = NO_INDEX;

	for (uint32_t i = 0; i < search->graph->blocks.count; i++) {
		const struct placed_instruction *last =
			&search->instructions->items[last_instruction(search, i)];

		if (search->links[search->graph->blocks.items[i].first].starts_part)
			dispatcher = NO_INDEX;
		if (dispatcher != NO_INDEX && !search->nodes[i].is_padding &&
		    !is_reached_from_another(search, i))
			add_edge(search, dispatcher, i);
		if (last->flow == FLOW_JUMP && !last->target)
			dispatcher = i;
	}
}

static void enter(struct search *search, uint32_t block, index_vector *path)
{
	if (search->nodes[block].number != NO_INDEX)
		return;
	search->nodes[block].number = (uint32_t)VECTOR_PUSH(&search->order, block);
	VECTOR_PUSH(path, block);
}

static void number_from(struct search *search, uint32_t root)
{
	AUTO_VECTOR index_vector path = {0};

	enter(search, root, &path);
	while (path.count) {
		struct node *node = &search->nodes[VECTOR_LAST(&path)];

		if (node->first_out == NO_INDEX) {
			node->last_descendant = (uint32_t)search->order.count - 1;
			path.count--;
			continue;
		}

		const struct edge *edge = &search->edges.items[node->first_out];

		node->first_out = edge->next_out;
		enter(search, edge->to, &path);
	}
}

static bool descends_from(const struct search *search, uint32_t block, uint32_t ancestor)
{
	uint32_t number = search->nodes[block].number;

	return number >= search->nodes[ancestor].number &&
	       number <= search->nodes[ancestor].last_descendant;
}

static uint32_t find_leader(struct node *nodes, uint32_t block)
{
	while (nodes[block].leader != block) {
		nodes[block].leader = nodes[nodes[block].leader].leader;
		block = nodes[block].leader;
	}
	return block;
}

/* Puts a block, or the inner loop that it leads, into the newest loop. */
static void absorb(struct search *search, uint32_t block, index_vector *waiting)
{
	struct flow_graph *graph = search->graph;
	uint32_t loop = (uint32_t)graph->loops.count - 1;
	uint32_t header = graph->loops.items[loop].header;
	uint32_t leader = find_leader(search->nodes, block);
	uint32_t *inner = &graph->blocks.items[leader].loop;

	if (leader == header)
		return;
	if (*inner == NO_INDEX)
		*inner = loop;
	else
		graph->loops.items[*inner].parent = loop;
	search->nodes[leader].leader = header;
	VECTOR_PUSH(waiting, leader);
}

/* Walks back along the edges into `block`. Those from outside the loop pass to its header. */
static void follow_edges_in(struct search *search, uint32_t block, uint32_t header,
			    index_vector *waiting)
{
	struct flow_graph *graph = search->graph;
	uint32_t next = search->nodes[block].first_in;

	search->nodes[block].first_in = NO_INDEX;
	while (next != NO_INDEX) {
		uint32_t index = next;
		struct edge *edge = &search->edges.items[index];

		next = edge->next_in;
		if (!descends_from(search, edge->from, header)) {
			edge->next_in = search->nodes[header].first_in;
			search->nodes[header].first_in = index;
			continue;
		}
		if (graph->blocks.items[header].loop == NO_INDEX)
			graph->blocks.items[header].loop = (uint32_t)VECTOR_PUSH(
				&graph->loops, (struct loop){header, NO_INDEX});
		absorb(search, edge->from, waiting);
	}
}

static void find_loops(struct search *search)
{
	AUTO_VECTOR index_vector waiting = {0};

	for (size_t i = search->order.count; i-- > 0;) {
		uint32_t header = search->order.items[i];

		follow_edges_in(search, header, header, &waiting);
		while (waiting.count)
			follow_edges_in(search, waiting.items[--waiting.count], header, &waiting);
	}
}

static void measure_loops(struct flow_graph *graph)
{
	VECTOR_EACH(block, &graph->blocks) {
		if (block->loop != NO_INDEX)
			graph->loops.items[block->loop].instructions += block->count;
	}
	VECTOR_EACH(loop, &graph->loops) {
		if (loop->parent != NO_INDEX)
			graph->loops.items[loop->parent].instructions += loop->instructions;
	}
	for (size_t i = graph->loops.count; i-- > 0;) {
		struct loop *loop = &graph->loops.items[i];

		loop->depth =
			loop->parent == NO_INDEX ? 1 : graph->loops.items[loop->parent].depth + 1;
	}
}

void flow_graph_init(struct flow_graph *graph, const struct instruction_list *instructions,
		     const struct flow_link *links)
{
	struct search search = {graph, instructions, links};

	*graph = (struct flow_graph){0};
	find_blocks(&search);
	search.nodes = NEW_ARRAY(struct node, graph->blocks.count);
	for (uint32_t i = 0; i < graph->blocks.count; i++)
		search.nodes[i] = (struct node){NO_INDEX, NO_INDEX, NO_INDEX, 0, i};
	add_direct_edges(&search);
	add_switch_edges(&search);
	for (uint32_t i = 0; i < graph->blocks.count; i++) {
		if (links[graph->blocks.items[i].first].is_entry)
			number_from(&search, i);
	}
	/* What is left is reached in ways that the code does not show, as by exceptions. */
	for (uint32_t i = 0; i < graph->blocks.count; i++)
		number_from(&search, i);
	find_loops(&search);
	measure_loops(graph);
	free(search.nodes);
	vector_deinit(&search.edges);
	vector_deinit(&search.order);
}

void flow_graph_deinit(struct flow_graph *graph)
{
	vector_deinit(&graph->blocks);
	vector_deinit(&graph->loops);
	free(TAKE(graph->block_of_instruction));
}

bool callee_never_returns(const char *name)
{
	static const char *const names[] = {
		"abort",
		"exit",
		"_exit",
		"longjmp",
		"__longjmp_chk",
		"__assert_fail",
		"__stack_chk_fail",
		"_Unwind_Resume",
		"__cxa_throw",
		"__cxa_rethrow",
		"std::terminate",
	};
	/* Go's morestack does return, but to start the function again, which is no loop. */
	static const char *const prefixes[] = {"std::__throw_",
					       "core::panicking::", "runtime.panic",
					       "runtime.gopanic", "runtime.morestack"};
	AUTO_FREE char *plain = memory_copy(name, strcspn(name, "@"));

	for (size_t i = 0; i < ARRAY_LENGTH(prefixes); i++) {
		if (text_starts_with(name, prefixes[i]))
			return true;
	}
	return text_index(plain, names, ARRAY_LENGTH(names)) >= 0;
}
