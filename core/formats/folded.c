#include "core/formats/folded.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/query/tally.h"

/* A name under its caller. Stacks that read the same share a node. */
struct name_node {
	uint32_t name;
	uint32_t parent;
	struct amount self;
};

struct name_tree {
	struct string_pool names;
	uint32_t *name_of_function;
	VECTOR(struct name_node) nodes;
	struct map by_parent_and_name;
	VECTOR(uint32_t) path; /* scratch space for reversing a chain */
};

static void name_tree_deinit(struct name_tree *tree)
{
	string_pool_deinit(&tree->names);
	free(tree->name_of_function);
	vector_deinit(&tree->nodes);
	map_deinit(&tree->by_parent_and_name);
	vector_deinit(&tree->path);
}
DEFINE_AUTO_DEINIT(name_tree)

static uint32_t intern_name(struct name_tree *tree, const char *name)
{
	AUTO_FREE char *safe = text_printable(*name ? name : "[unknown]");

	for (char *separator = safe; (separator = strchr(separator, ';'));)
		*separator = ':';
	return string_pool_intern(&tree->names, safe);
}

/* Adds the frames of a stack's own location under `node`. Returns the innermost one's node. */
static uint32_t add_frames(struct name_tree *tree, const struct call_table *table, uint32_t node,
			   size_t stack)
{
	for (size_t i = table->starts.items[stack]; i < table->starts.items[stack + 1]; i++) {
		uint32_t name = tree->name_of_function[table->calls.items[i].function];
		uint32_t child = group_number(&tree->by_parent_and_name, map_pair_key(node, name));

		if (child == tree->nodes.count)
			VECTOR_PUSH(&tree->nodes, (struct name_node){name, node});
		node = child;
	}
	return node;
}

/* Fifteen digits, and never an exponent, which the format's readers do not accept. */
static void write_weight(double value, FILE *stream)
{
	int decimals = value == trunc(value) ? 0 : MAX(0, 14 - (int)floor(log10(fabs(value))));
	AUTO_FREE char *text = text_format("%.*f", decimals, value);
	size_t size = strlen(text);

	while (decimals && text[size - 1] == '0')
		size--;
	fprintf(stream, "%.*s\n", (int)(size - (text[size - 1] == '.')), text);
}

static void write_line(struct name_tree *tree, uint32_t leaf, FILE *stream)
{
	double value = tree->nodes.items[leaf].self.value;

	for (uint32_t node = leaf; node != NO_INDEX; node = tree->nodes.items[node].parent)
		VECTOR_PUSH(&tree->path, tree->nodes.items[node].name);
	while (tree->path.count) {
		fputs(string_pool_get(&tree->names, tree->path.items[--tree->path.count]), stream);
		fputc(tree->path.count ? ';' : ' ', stream);
	}
	write_weight(value, stream);
}

void folded_write(const struct weighing *weighing, FILE *stream)
{
	const struct profile *profile = weighing->profile;
	AUTO(call_table) struct call_table *owned = NULL;
	const struct call_table *table = profile_call_table(profile, &owned);
	AUTO_FREE uint32_t *node_of_stack = NEW_ARRAY(uint32_t, profile->stacks.count);
	AUTO(name_tree) struct name_tree tree = {0};

	VECTOR_RESERVE(&tree.nodes, profile->stacks.count);
	tree.name_of_function = NEW_ARRAY(uint32_t, profile->functions.count);
	for (size_t i = 0; i < profile->functions.count; i++)
		tree.name_of_function[i] = intern_name(
			&tree, profile_string(profile, profile->functions.items[i].name));
	for (size_t i = 0; i < profile->stacks.count; i++) {
		uint32_t parent = profile->stacks.items[i].parent;
		uint32_t caller = parent == NO_INDEX ? NO_INDEX : node_of_stack[parent];

		node_of_stack[i] = add_frames(&tree, table, caller, i);
		amount_add(&tree.nodes.items[node_of_stack[i]].self, weighing->stacks[i]);
	}
	for (uint32_t i = 0; i < tree.nodes.count && !ferror(stream); i++) {
		if (tree.nodes.items[i].self.samples)
			write_line(&tree, i, stream);
	}
}
