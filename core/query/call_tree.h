/* The heaviest part of a call tree, of one run or of two together. */
#pragma once

#include "core/query/call_forest.h"

#define TREE_SIDE_LIMIT 2

struct tree_side {
	const struct weighing *weighing;
	const uint32_t *numbers; /* what each function is called in the tree; NULL for its index */
	double divisor;		 /* of its costs */
};

struct tree_node {
	double self[TREE_SIDE_LIMIT]; /* what no child has */
	double total[TREE_SIDE_LIMIT];
	uint32_t function; /* a number; NO_INDEX in node 0 */
	uint32_t parent;
	uint32_t omitted; /* children that are not in the tree */
	bool is_inlined;  /* on every stack */
};

/* A node follows its parent, and its heavier siblings. */
struct call_tree {
	VECTOR(struct tree_node) nodes;
	uint32_t root;			 /* where the request's path leads */
	double matched[TREE_SIDE_LIMIT]; /* the cost of stacks with a function that fits */
	bool *matches;			 /* by number; NULL without a search */
};

/* Numbers are below `number_count`. A missing second side has a NULL weighing. */
struct error *call_tree_init(struct call_tree *tree, const struct tree_side sides[TREE_SIDE_LIMIT],
			     size_t number_count, const struct tree_shape *shape);
void call_tree_deinit(struct call_tree *tree);
DEFINE_AUTO_DEINIT(call_tree)

/* Gives a function's JSON, which the caller owns, for its number. */
typedef json_t *tree_describer(uint32_t number, const void *context);

/* Sets "root", "functions" and "nodes". The names of a side's columns start with its prefix. */
void call_tree_set_json(json_t *json, const struct call_tree *tree,
			const char *const prefixes[TREE_SIDE_LIMIT], tree_describer *describe,
			const void *context);
