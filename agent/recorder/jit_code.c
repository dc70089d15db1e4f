#include "agent/recorder/jit_code.h"

#include "agent/recorder/stack_table.h"
#include "agent/runtime/jit_name.h"
#include "core/base/lock.h"

enum {
	BLOCK_BITS = 8,
	ANCESTOR_LIMIT = 32
};

static struct profile *profile_of(const struct jit_code *code)
{
	return code->ledger->context->frames.profile;
}

static struct location *location_of(const struct jit_code *code, const struct jit_site *site)
{
	return &profile_of(code)->locations.items[site->location];
}

static void lower(size_t *first_changed, size_t row)
{
	if (row < *first_changed)
		*first_changed = row;
}

/* `writer` is the process whose map has the path. A child may have gained rights since its fork. */
static uint32_t source_file(struct jit_code *code, const struct jit_code *writer, const char *path)
{
	const struct process_view *view = &code->news.process->view;
	AUTO_FREE char *root = text_format("/proc/self/fd/%d", view->root_fd);
	const struct wanted_source request = {
		.path = path,
		.binary_path = "/",
		.root = view->root_fd >= 0 ? root : NULL,
		.owner = &writer->news.process->view.owner,
		.built_at = INT64_MAX,
		.parts_to_match = 1,
	};

	naming_context_act_for(code->ledger->context, request.owner);
	return naming_context_file(code->ledger->context, &request,
				   JIT_ASKER + writer->news.process->index, NULL);
}

/* A map tells where a function is declared, but not which line an address belongs to. */
static uint32_t frame_of_text(struct jit_code *code, const struct jit_code *writer, uint32_t module,
			      const char *text)
{
	struct frame_table *frames = &code->ledger->context->frames;
	uint64_t key = (uintptr_t)text;
	uint32_t frame = map_get(&code->frame_by_name, key);

	if (frame != NO_INDEX)
		return frame;

	AUTO(jit_name) struct jit_name name = jit_name_parse(text, code->news.runtime);
	struct function function = {
		.name = profile_intern(frames->profile, name.function.name),
		.signature = profile_intern(frames->profile, name.function.signature),
		.module = module,
		.file = name.path ? source_file(code, writer, name.path) : NO_INDEX,
		.line = name.path ? name.line : 0,
	};

	frame = frame_table_frame(frames, (struct frame){frame_table_function(frames, function),
							 NO_INDEX, 0, NO_INDEX});
	map_put(&code->frame_by_name, key, frame);
	return frame;
}

/* Returns false if the map has nothing at its address. */
static bool name_from(struct jit_code *code, const struct jit_code *writer,
		      struct location *location)
{
	const struct perf_map *map = &writer->watch.map;
	uint32_t entry = perf_map_find(map, location->credited_address);
	struct module *module = &profile_of(code)->modules.items[location->module];

	if (entry == NO_INDEX)
		return false;
	location->frame = frame_of_text(code, writer, location->module, perf_map_name(map, entry));
	code->has_names = true;
	if (module->names == NAMES_NONE) {
		module->names = NAMES_SYMBOLS;
		lower(&code->ledger->first_changed_module, location->module);
	}
	return true;
}

static bool name_from_ancestors(struct jit_code *code, struct location *location)
{
	const struct jit_code *ancestor = code->parent;

	for (int i = 0; ancestor && i < ANCESTOR_LIMIT; i++, ancestor = ancestor->parent) {
		if (name_from(code, ancestor, location))
			return true;
	}
	return false;
}

static enum jit_naming name_first(struct jit_code *code, struct location *location)
{
	const struct profile *profile = profile_of(code);

	if (name_from(code, code, location))
		return code->news.runtime == RUNTIME_JVM ? JIT_GUESSED : JIT_NAMED;
	if (name_from_ancestors(code, location))
		return JIT_GUESSED;
	location->frame = naming_context_plain_frame(
		code->ledger->context, location->module,
		profile_string(profile, profile->modules.items[location->module].name),
		FUNCTION_UNNAMED);
	return JIT_UNNAMED;
}

struct location jit_code_locate(struct jit_code *code, const struct new_location *location)
{
	struct location row = {
		.module = location->module,
		.address = location->address,
		.credited_address = location->address - (location->kind == ADDRESS_RETURN),
	};
	uint64_t block = row.credited_address >> BLOCK_BITS;
	struct jit_site site = {
		.location = (uint32_t)profile_of(code)->locations.count,
		.earlier_in_block = map_get(&code->latest_site_by_block, block),
		.naming = name_first(code, &row),
	};

	map_put(&code->latest_site_by_block, block, (uint32_t)VECTOR_PUSH(&code->sites, site));
	code->ledger->location_count++;
	return row;
}

static void retire(struct jit_code *code, const struct location *location)
{
	struct jit_process *process = code->news.process;
	LOCK_SCOPE(&process->lock);

	for (int kind = 0; kind < ADDRESS_KIND_COUNT; kind++) {
		if ((kind == ADDRESS_RETURN) == (location->address != location->credited_address))
			VECTOR_PUSH(&process->retired_keys,
				    stack_table_location_key(location->address, kind));
	}
}

static void apply_to_site(struct jit_code *code, struct jit_site *site, uint32_t index)
{
	const struct perf_map *map = &code->watch.map;
	const struct perf_map_entry *entry = &map->entries.items[index];
	struct location *location = location_of(code, site);
	bool is_snapshot = code->news.runtime == RUNTIME_JVM;

	if (location->credited_address - entry->start >= entry->size || site->naming == JIT_SETTLED)
		return;

	uint32_t frame = frame_of_text(code, code, location->module, perf_map_name(map, index));

	if (site->naming != JIT_NAMED) {
		bool was_other =
			is_snapshot && site->naming == JIT_GUESSED && location->frame != frame;

		name_from(code, code, location);
		site->naming = JIT_NAMED;
		code->ledger->doubtful_count += was_other || location->frame != frame;
		lower(&code->ledger->first_changed_location, site->location);
	} else if (location->frame != frame) {
		site->naming = JIT_SETTLED;
		code->ledger->doubtful_count += is_snapshot;
		retire(code, location);
	}
}

/* Settled sites are unlinked on the way, so an address that is often reused costs no more. */
static void apply_to_block(struct jit_code *code, uint64_t block, uint32_t entry)
{
	struct jit_site *later = NULL;

	for (uint32_t index = map_get(&code->latest_site_by_block, block); index != NO_INDEX;) {
		struct jit_site *site = &code->sites.items[index];

		apply_to_site(code, site, entry);
		index = site->earlier_in_block;
		if (later && site->naming == JIT_SETTLED)
			later->earlier_in_block = index;
		else
			later = site;
	}
}

static void apply_entry(struct jit_code *code, uint32_t index)
{
	const struct perf_map_entry *entry = &code->watch.map.entries.items[index];
	uint64_t first = entry->start >> BLOCK_BITS;
	uint64_t last = (entry->start + entry->size - 1) >> BLOCK_BITS;

	if (last - first >= code->sites.count) {
		VECTOR_EACH(site, &code->sites)
			apply_to_site(code, site, index);
		return;
	}
	for (uint64_t block = first; block <= last; block++)
		apply_to_block(code, block, index);
}

void jit_code_apply_map(struct jit_code *code)
{
	while (code->applied_entries < code->watch.map.entries.count)
		apply_entry(code, (uint32_t)code->applied_entries++);
}

void jit_code_inherit(struct jit_code *code)
{
	VECTOR_EACH(site, &code->sites) {
		if (site->naming == JIT_UNNAMED &&
		    name_from_ancestors(code, location_of(code, site)))
			lower(&code->ledger->first_changed_location, site->location);
	}
}

void jit_code_deinit(struct jit_code *code)
{
	perf_map_deinit(&code->watch.map);
	vector_deinit(&code->sites);
	map_deinit(&code->latest_site_by_block);
	map_deinit(&code->frame_by_name);
	code->applied_entries = 0;
}
