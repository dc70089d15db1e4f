#include "core/query/assembly/code_listing.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/disasm/skid.h"

uint32_t *frame_hosts(const struct profile *profile)
{
	uint32_t *hosts = NEW_ARRAY(uint32_t, profile->frames.count);

	for (size_t i = 0; i < profile->frames.count; i++) {
		const struct frame *frame = &profile->frames.items[i];

		hosts[i] = frame->caller == NO_INDEX ? frame->function : hosts[frame->caller];
	}
	return hosts;
}

/* The name of the architecture of a module's code; NULL if the run does not say. */
static const char *module_architecture(const struct profile *profile, const struct module *module)
{
	return module->arch ? profile_string(profile, module->arch)
			    : json_get_text(json_object_get(profile->facts, "machine"), "arch");
}

struct kept_range *code_listing_range_at(const struct code_listing *listing, uint64_t address)
{
	size_t before = VECTOR_UPPER_BOUND(&listing->ranges, code.address, address);
	struct kept_range *range = before ? &listing->ranges.items[before - 1] : NULL;

	return range && address - range->code.address < range->code.size ? range : NULL;
}

uint32_t code_listing_instruction_at(const struct code_listing *listing, uint64_t address)
{
	const struct kept_range *range = code_listing_range_at(listing, address);

	if (!range || !range->is_listed)
		return NO_INDEX;

	const struct instruction_list part = {listing->instructions.items + range->first,
					      range->count};

	return range->first + (uint32_t)VECTOR_UPPER_BOUND(&part, address, address) - 1;
}

const char *code_listing_label(const struct code_listing *listing, uint64_t address)
{
	uint32_t name = map_get(&listing->label_by_address, address);

	return name == NO_INDEX ? NULL : profile_string(listing->profile, name);
}

static bool is_cold(const struct code_listing *listing, const struct kept_range *range)
{
	const char *label = code_listing_label(listing, range->code.address);

	return label && strstr(label, ".cold");
}

/* Where a range reaches into the next, as in hand-written code, it is cut short. */
static void index_ranges(struct code_listing *listing)
{
	size_t count = 0;

	VECTOR_EACH(range, &listing->profile->code) {
		struct code_view code = {(const uint8_t *)range->bytes.bytes, range->bytes.size,
					 range->address};

		if (range->module == listing->module && code.address + code.size > code.address)
			VECTOR_PUSH(&listing->ranges, (struct kept_range){code, NO_INDEX});
	}
	VECTOR_SORT_BY(&listing->ranges, code.address);
	VECTOR_EACH(range, &listing->ranges) {
		struct code_view *last = count ? &listing->ranges.items[count - 1].code : NULL;

		if (last && last->address == range->code.address)
			continue;
		if (last && last->size > range->code.address - last->address)
			last->size = range->code.address - last->address;
		listing->ranges.items[count++] = *range;
	}
	listing->ranges.count = count;
	VECTOR_EACH(label, &listing->profile->code_labels) {
		if (label->module == listing->module)
			map_put(&listing->label_by_address, label->address, label->name);
	}
}

static struct kept_range *range_of(const struct code_listing *listing, uint32_t module,
				   uint64_t address)
{
	return module == listing->module ? code_listing_range_at(listing, address) : NULL;
}

static void choose_ranges(struct code_listing *listing, const uint32_t *host_of_frame,
			  uint32_t host)
{
	VECTOR_EACH(location, &listing->profile->locations) {
		struct kept_range *range =
			range_of(listing, location->module, location->credited_address);

		if (!range)
			continue;
		range->function = host_of_frame[location->frame];
		range->is_listed |= range->function == host;
	}
	VECTOR_EACH(line, &listing->profile->code_lines) {
		struct kept_range *range = range_of(listing, line->module, line->address);

		if (!range)
			continue;
		range->has_notes = true;
		range->is_listed |= host_of_frame[line->frame] == host;
	}
	for (int cold = 0; cold <= 1; cold++) {
		for (uint32_t i = 0; i < listing->ranges.count; i++) {
			const struct kept_range *range = &listing->ranges.items[i];

			if (range->is_listed && is_cold(listing, range) == cold)
				VECTOR_PUSH(&listing->parts, i);
		}
	}
}

/* Every sampled address, and every return address, starts an instruction. */
static bool *known_starts(const struct code_listing *listing, const struct code_view *code)
{
	bool *is_start = NEW_ARRAY(bool, code->size);

	VECTOR_EACH(location, &listing->profile->locations) {
		uint64_t offset = location->address - code->address;

		if (location->module == listing->module && offset < code->size)
			is_start[offset] = true;
	}
	return is_start;
}

/* Without debug info, only a jump tells whose cold part a range is. */
static void add_cold_parts(struct code_listing *listing, const struct kept_range *from)
{
	for (uint32_t i = from->first; i < from->first + from->count; i++) {
		const struct placed_instruction *jump = &listing->instructions.items[i];
		struct kept_range *range = jump->target && jump->flow != FLOW_CALL
						   ? code_listing_range_at(listing, jump->target)
						   : NULL;

		if (!range || range->is_listed || !is_cold(listing, range))
			continue;
		range->is_listed = true;
		VECTOR_PUSH(&listing->parts, (uint32_t)(range - listing->ranges.items));
	}
}

static void sweep_parts(struct code_listing *listing)
{
	for (size_t i = 0; i < listing->parts.count; i++) {
		struct kept_range *part = &listing->ranges.items[listing->parts.items[i]];
		AUTO_FREE bool *is_start = known_starts(listing, &part->code);

		part->first = (uint32_t)listing->instructions.count;
		sweep_code(listing->architecture, &part->code, is_start, &listing->instructions);
		part->count = (uint32_t)listing->instructions.count - part->first;
		add_cold_parts(listing, part);
	}
}

static const struct placed_instruction *direct_call(const struct code_listing *listing,
						    size_t index)
{
	const struct placed_instruction *item = &listing->instructions.items[index];

	return item->flow == FLOW_CALL && item->target ? item : NULL;
}

/* A callee is known not to return by its name, or as some call of it has nothing to return to. */
static void mark_final_calls(struct code_listing *listing)
{
	size_t count = listing->instructions.count;
	AUTO(map) struct map final_targets = {0};

	for (size_t i = 0; i < count; i++) {
		const struct placed_instruction *call = direct_call(listing, i);
		const char *name = call ? code_listing_label(listing, call->target) : NULL;

		if (call && (i + 1 == count || listing->links[i + 1].starts_part ||
			     (name && callee_never_returns(name))))
			map_put(&final_targets, call->target, 0);
	}
	for (size_t i = 0; i < count; i++) {
		const struct placed_instruction *call = direct_call(listing, i);

		listing->links[i].never_returns =
			call && map_get(&final_targets, call->target) != NO_INDEX;
	}
}

static void link_instructions(struct code_listing *listing)
{
	listing->links = NEW_ARRAY(struct flow_link, listing->instructions.count);
	for (size_t i = 0; i < listing->instructions.count; i++) {
		const struct placed_instruction *item = &listing->instructions.items[i];
		bool jumps = item->flow == FLOW_JUMP || item->flow == FLOW_BRANCH;

		listing->links[i].target =
			jumps && item->target ? code_listing_instruction_at(listing, item->target)
					      : NO_INDEX;
	}
	VECTOR_EACH(index, &listing->parts) {
		const struct kept_range *part = &listing->ranges.items[*index];

		listing->links[part->first].starts_part = true;
		listing->links[part->first].is_entry = !is_cold(listing, part);
	}
}

static void place_lines(struct code_listing *listing)
{
	uint32_t *frames = NEW_ARRAY(uint32_t, listing->instructions.count);

	memset(frames, 0xff, listing->instructions.count * sizeof(*frames));
	VECTOR_EACH(line, &listing->profile->code_lines) {
		uint32_t index = line->module == listing->module
					 ? code_listing_instruction_at(listing, line->address)
					 : NO_INDEX;

		if (index != NO_INDEX)
			frames[index] = line->frame;
	}
	for (size_t i = 0; i < listing->instructions.count; i++) {
		if (frames[i] == NO_INDEX && !listing->links[i].starts_part)
			frames[i] = frames[i - 1];
	}
	listing->frames = frames;
}

/* While the kernel works, a thread's own address is that after its system call. */
static bool follows_system_call(const struct code_listing *listing, uint32_t index,
				uint64_t address)
{
	const struct placed_instruction *item = &listing->instructions.items[index];
	const struct flow_graph *graph = &listing->graph;

	return item->address == address &&
	       graph->blocks.items[graph->block_of_instruction[index]].first != index &&
	       item[-1].is_system_call;
}

static void place_locations(struct code_listing *listing)
{
	const struct profile *profile = listing->profile;
	AUTO_FREE uint8_t **skid_tables = NEW_ARRAY(uint8_t *, listing->ranges.count);

	listing->instruction_of_location = NEW_ARRAY(uint32_t, profile->locations.count);
	for (size_t i = 0; i < profile->locations.count; i++) {
		const struct location *location = &profile->locations.items[i];
		uint64_t address = location->credited_address;
		const struct kept_range *range = range_of(listing, location->module, address);

		listing->instruction_of_location[i] = NO_INDEX;
		if (!range || !range->is_listed)
			continue;
		if (location->flags & LOCATION_HAS_SKID) {
			uint8_t **table = &skid_tables[range - listing->ranges.items];

			if (!*table)
				*table = skid_table_create(listing->architecture, &range->code);
			address -= (*table)[address - range->code.address];
		}

		uint32_t index = code_listing_instruction_at(listing, address);

		index -= address == location->address &&
			 follows_system_call(listing, index, address);
		listing->instruction_of_location[i] = index;
		if (listing->frames[index] == NO_INDEX || !(location->flags & LOCATION_HAS_SKID))
			listing->frames[index] = location->frame;
	}
	for (size_t i = 0; i < listing->ranges.count; i++)
		free(skid_tables[i]);
}

void code_listing_init(struct code_listing *listing, const struct profile *profile,
		       const uint32_t *host_of_frame, uint32_t host)
{
	uint32_t module = profile->functions.items[host].module;
	const char *architecture = module_architecture(profile, &profile->modules.items[module]);

	*listing = (struct code_listing){profile, architecture_find(architecture), module};
	index_ranges(listing);
	if (listing->architecture)
		choose_ranges(listing, host_of_frame, host);
	sweep_parts(listing);
	link_instructions(listing);
	mark_final_calls(listing);
	flow_graph_init(&listing->graph, &listing->instructions, listing->links);
	place_lines(listing);
	place_locations(listing);
}

void code_listing_deinit(struct code_listing *listing)
{
	vector_deinit(&listing->ranges);
	vector_deinit(&listing->parts);
	map_deinit(&listing->label_by_address);
	vector_deinit(&listing->instructions);
	free(TAKE(listing->frames));
	free(TAKE(listing->links));
	flow_graph_deinit(&listing->graph);
	free(TAKE(listing->instruction_of_location));
}
