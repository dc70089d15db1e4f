/* Says which runtimes lack names or callers, why, and which flag mends it. */
#pragma once

#include "agent/runtime/map_watch.h"
#include "core/base/json.h"

enum map_fault {
	MAP_FAULT_OFF,
	MAP_FAULT_REFUSED,
	MAP_FAULT_NO_ANSWER,
	MAP_FAULT_NO_FRAME_POINTERS,
	MAP_FAULT_COUNT
};

/* All zeros has nothing to say. */
struct map_warnings {
	struct map_fault_tally {
		const struct map_watch *example;
		uint64_t samples;
	} faults[RUNTIME_COUNT][MAP_FAULT_COUNT];
};

/* For a process whose watch is closed. It is borrowed until the warnings are written. */
void map_warnings_count(struct map_warnings *tally, const struct map_watch *watch, uint64_t samples,
			bool has_names);

/* Adds a problem for each fault that touches a notable part of all samples. */
void map_warnings_write(const struct map_warnings *tally, uint64_t all_samples, json_t *warnings);
