/* On the draining thread: notices runtimes, and gives each process its own generated code. */
#pragma once

#include "agent/recorder/process_table.h"

struct jit_process_list {
	struct jit_process **items;
	size_t count;
	size_t capacity;
};

struct jit_tracker {
	struct binary_set *binaries; /* borrowed */
	struct jit_process_list all;
	struct jit_process_list live;
};

/* Takes note of a new mapping of `binary`, and returns the binary to put in the address space. */
struct binary *jit_tracker_map(struct jit_tracker *tracker, struct live_process *process,
			       struct binary *binary);

/* For a child whose address space was just copied from its parent's. */
void jit_tracker_fork(struct jit_tracker *tracker, struct live_process *child,
		      const struct live_process *parent);

/* Adds the news to a harvest that is about to be handed over. */
void jit_tracker_report(struct jit_tracker *tracker, struct harvest *harvest);

/* Only after the naming thread has ended. */
void jit_tracker_deinit(struct jit_tracker *tracker);
