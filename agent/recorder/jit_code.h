/* The locations in one process's generated code, named and named again as its perf map grows. */
#pragma once

#include "agent/recorder/harvest.h"
#include "agent/recorder/naming_context.h"
#include "agent/runtime/map_watch.h"

/* What the code of all processes shares. */
struct jit_ledger {
	struct naming_context *context;
	size_t first_changed_location; /* SIZE_MAX if there is none; likewise the next */
	size_t first_changed_module;
	size_t location_count;
	size_t doubtful_count; /* locations that held several functions, at unknown times */
};

enum jit_naming {
	JIT_UNNAMED,
	JIT_GUESSED, /* from a parent's map, or from a list made before it was first sampled */
	JIT_NAMED,
	JIT_SETTLED, /* other code took its place, so it is looked at no more */
};

struct jit_site {
	uint32_t location;
	uint32_t earlier_in_block;
	enum jit_naming naming;
};

struct jit_code {
	struct jit_ledger *ledger;
	struct jit_news news;
	const struct jit_code *parent; /* or NULL */
	struct map_watch watch;
	bool has_names;

	VECTOR(struct jit_site) sites;
	struct map latest_site_by_block;
	struct map frame_by_name;
	size_t applied_entries;
};

/* For the location that is about to be added to the profile. */
struct location jit_code_locate(struct jit_code *code, const struct new_location *location);

/* Names locations by the entries that its map has gained. */
void jit_code_apply_map(struct jit_code *code);

/* Names what is still unnamed by the maps of its ancestors. */
void jit_code_inherit(struct jit_code *code);

/* Frees the locations and the map. What the warnings need stays. */
void jit_code_deinit(struct jit_code *code);
