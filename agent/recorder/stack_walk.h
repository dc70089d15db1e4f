/* From a sample to its stack of locations. It names nothing. */
#pragma once

#include "agent/recorder/process_table.h"
#include "agent/recorder/stack_table.h"
#include "core/profile/task_spec.h"

struct stack_walker {
	enum call_stack method;
	struct stack_table table;
	struct binary *kernel;
	struct binary *guest;
	struct binary *unknown;
	struct binary *truncated;

	/* Of the latest sample. */
	struct location_list frames; /* leaf first */
	uint64_t stack_pointer;	     /* 0 if it has no user stack */
	bool ran_out_of_copy;
	VECTOR(uint64_t) return_slots; /* where return addresses were, back from the copy's end */
};

void stack_walker_init(struct stack_walker *walker, enum call_stack method,
		       struct binary_set *binaries, struct harvest *harvest);
void stack_walker_deinit(struct stack_walker *walker);

/* Starts to fetch what a walk of `sample` will probably read. */
void stack_walker_prefetch(const struct stack_walker *walker, const struct sample_record *sample);

/* A stack that does not reach the start of its thread gets [truncated] as its root. */
uint32_t stack_walker_walk(struct stack_walker *walker, struct live_process *process,
			   const struct sample_record *sample);
