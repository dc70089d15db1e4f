#include "core/query/assembly/assembly_json.h"

#include <inttypes.h>

#include "core/base/memory.h"
#include "core/profile/problem.h"
#include "core/query/describe.h"
#include "core/query/source.h"

enum {
	CALLEE_LIMIT = 8,
	HOT_LIMIT = 1000,
	HOT_LOOP_LIMIT = 100,
};

static const char *const flow_names[] = {
	[FLOW_NEXT] = "next", [FLOW_BRANCH] = "branch", [FLOW_JUMP] = "jump",
	[FLOW_CALL] = "call", [FLOW_RETURN] = "return", [FLOW_TRAP] = "trap",
};

/* Rows of the profile, or loops, that the answer lists once and refers to by position. */
struct shelf {
	struct map positions;
	json_t *items;
};

struct writer {
	const struct assembly_view *view;
	const struct code_listing *listing;
	const struct profile *profile;
	void *printer;
	struct shelf functions;
	struct shelf files;
	struct shelf frames;
	struct shelf loops;
};

typedef json_t *describer(struct writer *writer, uint32_t row);

/* A row's position, or null for NO_INDEX. What it refers to on the same shelf comes before it. */
static json_t *shelve(struct writer *writer, struct shelf *shelf, describer *describe, uint32_t row)
{
	if (row == NO_INDEX)
		return json_null();
	if (map_get(&shelf->positions, row) == NO_INDEX) {
		json_array_append_new(shelf->items, describe(writer, row));
		map_put(&shelf->positions, row, (uint32_t)json_array_size(shelf->items) - 1);
	}
	return json_integer(map_get(&shelf->positions, row));
}

static void set_address(json_t *json, const char *key, uint64_t address)
{
	json_object_set_new(json, key, json_sprintf("0x%" PRIx64, address));
}

static json_t *write_function(struct writer *writer, uint32_t function)
{
	json_t *json = json_object();

	describe_function(json, writer->profile, function);
	return json;
}

static json_t *write_file(struct writer *writer, uint32_t file)
{
	return json_text(file_path(writer->profile, file));
}

static json_t *write_frame(struct writer *writer, uint32_t index)
{
	const struct frame *frame = &writer->profile->frames.items[index];

	return json_pack("{so so so so}", "function",
			 shelve(writer, &writer->functions, write_function, frame->function),
			 "file", shelve(writer, &writer->files, write_file, frame->file), "line",
			 frame->line ? json_integer(frame->line) : json_null(), "caller",
			 shelve(writer, &writer->frames, write_frame, frame->caller));
}

/* Sets where an instruction is, in the listing, in the module and in the source. */
static void set_place(struct writer *writer, json_t *json, uint32_t index)
{
	json_set_integer(json, "index", index);
	set_address(json, "address", writer->listing->instructions.items[index].address);
	json_object_set_new(
		json, "frame",
		shelve(writer, &writer->frames, write_frame, writer->listing->frames[index]));
}

static json_t *write_loop(struct writer *writer, uint32_t index)
{
	const struct flow_graph *graph = &writer->listing->graph;
	const struct loop *loop = &graph->loops.items[index];
	json_t *json = json_object();

	set_place(writer, json, graph->blocks.items[loop->header].first);
	json_set_integer(json, "depth", loop->depth);
	json_set_integer(json, "instructions", loop->instructions);
	cost_to_json(json, &writer->view->costs->loops[index]);
	json_object_set_new(
		json, "parent",
		loop->parent == NO_INDEX
			? json_null()
			: json_integer(map_get(&writer->loops.positions, loop->parent)));
	return json;
}

/* Shelves the outer loops first, without recursion, since only the code's size bounds nesting. */
static json_t *shelve_loop(struct writer *writer, uint32_t index)
{
	AUTO_VECTOR VECTOR(uint32_t) missing = {0};

	for (uint32_t loop = index;
	     loop != NO_INDEX && map_get(&writer->loops.positions, loop) == NO_INDEX;
	     loop = writer->listing->graph.loops.items[loop].parent)
		VECTOR_PUSH(&missing, loop);
	while (missing.count)
		json_decref(
			shelve(writer, &writer->loops, write_loop, missing.items[--missing.count]));
	return shelve(writer, &writer->loops, write_loop, index);
}

static void set_text(struct writer *writer, json_t *json, const struct placed_instruction *item)
{
	const struct code_view *part = &code_listing_range_at(writer->listing, item->address)->code;
	const struct code_view code = {part->bytes + (item->address - part->address), item->size,
				       item->address};
	bool is_data = item->is_data || !writer->printer;
	AUTO(buffer) struct buffer bytes = {0};
	AUTO(buffer) struct buffer text = {0};

	for (size_t i = 0; i < code.size; i++) {
		buffer_format(&bytes, "%02x", code.bytes[i]);
		if (is_data)
			buffer_format(&text, "%s0x%02x", i ? ", " : ".byte ", code.bytes[i]);
	}
	if (!is_data)
		writer->listing->architecture->print(writer->printer, &code, &text);
	json_set_text(json, "bytes", buffer_text(&bytes));
	json_set_text(json, "text", buffer_text(&text));
}

static json_t *target_to_json(struct writer *writer, uint32_t index)
{
	const struct code_listing *listing = writer->listing;
	uint64_t address = listing->instructions.items[index].target;
	uint32_t inside = listing->links[index].target;
	const struct kept_range *range = code_listing_range_at(listing, address);
	bool has_function = range && inside == NO_INDEX;
	json_t *json = json_object();

	set_address(json, "address", address);
	json_object_set_new(json, "index", inside == NO_INDEX ? json_null() : json_integer(inside));
	json_set_text(json, "name", code_listing_label(listing, address));
	json_object_set_new(json, "function",
			    shelve(writer, &writer->functions, write_function,
				   has_function ? range->function : NO_INDEX));
	return json;
}

static json_t *callees_to_json(struct writer *writer, uint32_t index)
{
	const struct code_costs *costs = writer->view->costs;
	size_t first = index ? VECTOR_UPPER_BOUND(&costs->calls, instruction, index - 1) : 0;
	size_t end = VECTOR_UPPER_BOUND(&costs->calls, instruction, index);
	json_t *callees = json_array();

	for (size_t i = first; i < end && i < first + CALLEE_LIMIT; i++) {
		const struct call_cost *call = &costs->calls.items[i];

		json_array_append_new(callees, json_pack("{so so}", "function",
							 shelve(writer, &writer->functions,
								write_function, call->function),
							 "total", json_quantity(call->total)));
	}
	return callees;
}

static bool is_own(const struct assembly_view *view, uint32_t index)
{
	uint32_t frame = view->listing->frames[index];

	return frame == NO_INDEX ? view->is_host : view->is_within[frame];
}

static json_t *instruction_to_json(struct writer *writer, uint32_t index)
{
	const struct placed_instruction *item = &writer->listing->instructions.items[index];
	json_t *json = json_object();

	set_place(writer, json, index);
	set_text(writer, json, item);
	json_set_text(json, "flow", item->is_data ? "data" : flow_names[item->flow]);
	json_set_bool(json, "own", is_own(writer->view, index));
	cost_to_json(json, &writer->view->costs->instructions[index]);
	sheet_set_values(json, writer->view->sheet, index);
	json_object_set_new(json, "target",
			    item->target ? target_to_json(writer, index) : json_null());
	json_object_set_new(json, "callees", callees_to_json(writer, index));
	return json;
}

static json_t *blocks_to_json(struct writer *writer, uint32_t first, uint32_t end)
{
	const struct flow_graph *graph = &writer->listing->graph;
	json_t *blocks = json_array();

	for (uint32_t index = first; index < end;) {
		uint32_t number = graph->block_of_instruction[index];
		const struct block *block = &graph->blocks.items[number];
		json_t *json = json_object();

		json_set_integer(json, "first", block->first);
		json_set_integer(json, "count", block->count);
		json_object_set_new(json, "loop", shelve_loop(writer, block->loop));
		cost_to_json(json, &writer->view->costs->blocks[number]);
		json_array_append_new(blocks, json);
		index = block->first + block->count;
	}
	return blocks;
}

static json_t *parts_to_json(const struct code_listing *listing)
{
	json_t *parts = json_array();

	VECTOR_EACH(index, &listing->parts) {
		const struct kept_range *part = &listing->ranges.items[*index];
		json_t *json = json_object();

		json_set_text(json, "name", code_listing_label(listing, part->code.address));
		set_address(json, "address", part->code.address);
		json_set_integer(json, "size", (int64_t)part->code.size);
		json_set_integer(json, "first", part->first);
		json_set_integer(json, "count", part->count);
		json_array_append_new(parts, json);
	}
	return parts;
}

struct ranked {
	double heat;
	double other_heat;
	uint32_t index;
};

typedef VECTOR(struct ranked) ranking;

static int compare_ranked(const void *left_item, const void *right_item)
{
	const struct ranked *left = left_item;
	const struct ranked *right = right_item;

	if (left->heat != right->heat)
		return COMPARE(right->heat, left->heat);
	if (left->other_heat != right->other_heat)
		return COMPARE(right->other_heat, left->other_heat);
	return COMPARE(left->index, right->index);
}

static void rank_instructions(const struct assembly_view *view, ranking *out)
{
	const struct cost *costs = view->costs->instructions;
	struct cost sum = {0};

	for (uint32_t i = 0; i < view->listing->instructions.count; i++) {
		if (!costs[i].total.samples || !is_own(view, i))
			continue;
		amount_add(&sum.self, costs[i].self);
		amount_add(&sum.total, costs[i].total);
		VECTOR_PUSH(out, (struct ranked){costs[i].self.value, costs[i].total.value, i});
	}
	VECTOR_EACH(item, out) {
		if (cost_is_mostly_calls(&sum))
			*item = (struct ranked){item->other_heat, item->heat, item->index};
	}
	VECTOR_SORT(out, compare_ranked);
}

static json_t *hot_to_json(struct writer *writer, const ranking *ranked)
{
	json_t *hot = json_array();

	for (size_t i = 0; i < ranked->count && i < HOT_LIMIT; i++) {
		json_t *json = json_object();

		set_place(writer, json, ranked->items[i].index);
		cost_to_json(json, &writer->view->costs->instructions[ranked->items[i].index]);
		json_array_append_new(hot, json);
	}
	return hot;
}

/* These are listed even where their code is not in the window. */
static void shelve_hot_loops(struct writer *writer)
{
	const struct cost *costs = writer->view->costs->loops;
	AUTO_VECTOR ranking ranked = {0};

	for (uint32_t i = 0; i < writer->listing->graph.loops.count; i++) {
		if (costs[i].total.samples)
			VECTOR_PUSH(&ranked,
				    (struct ranked){costs[i].total.value, costs[i].self.value, i});
	}
	VECTOR_SORT(&ranked, compare_ranked);
	for (size_t i = 0; i < ranked.count && i < HOT_LOOP_LIMIT; i++)
		json_decref(shelve_loop(writer, ranked.items[i].index));
}

static void write_window(struct writer *writer, json_t *json, size_t middle)
{
	size_t count = writer->listing->instructions.count;
	size_t shown = writer->view->limit < count ? writer->view->limit : count;
	size_t first = middle > shown / 2 ? middle - shown / 2 : 0;
	json_t *instructions = json_array();

	if (first > count - shown)
		first = count - shown;
	for (size_t i = first; i < first + shown; i++)
		json_array_append_new(instructions, instruction_to_json(writer, (uint32_t)i));
	json_set_integer(json, "instruction_count", (int64_t)count);
	json_object_set_new(json, "instructions", instructions);
	json_object_set_new(json, "blocks",
			    blocks_to_json(writer, (uint32_t)first, (uint32_t)(first + shown)));
}

static void hand_over(struct shelf *shelf, json_t *json, const char *key)
{
	json_object_set_new(json, key, TAKE(shelf->items));
	map_deinit(&shelf->positions);
}

void assembly_view_to_json(const struct assembly_view *view, json_t *json)
{
	const struct architecture *architecture = view->listing->architecture;
	struct writer writer = {
		.view = view,
		.listing = view->listing,
		.profile = view->listing->profile,
		.printer = architecture ? architecture->printer_create(view->syntax) : NULL,
		.functions.items = json_array(),
		.files.items = json_array(),
		.frames.items = json_array(),
		.loops.items = json_array(),
	};
	AUTO_VECTOR ranking ranked = {0};

	rank_instructions(view, &ranked);

	uint32_t hottest = ranked.count ? ranked.items[0].index : 0;

	shelve_hot_loops(&writer);
	json_object_set_new(json, "parts", parts_to_json(view->listing));
	write_window(&writer, json, view->middle == NO_INDEX ? hottest : view->middle);
	json_object_set_new(json, "hot", hot_to_json(&writer, &ranked));
	hand_over(&writer.loops, json, "loops");
	hand_over(&writer.frames, json, "frames");
	hand_over(&writer.functions, json, "functions");
	hand_over(&writer.files, json, "files");
	if (!architecture)
		return;
	if (writer.printer)
		architecture->printer_destroy(writer.printer);
	else if (view->listing->parts.count)
		problem_add(json_object_get(json, "problems"), "no-disassembler",
			    "Install Capstone (libcapstone-dev) where Perfboard runs.",
			    "%s code is shown as bytes, as Capstone could not be loaded",
			    architecture->name);
}
