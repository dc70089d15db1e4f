/* From a sample to its stack of locations. It names nothing. */
#pragma once

#include "agent/recorder/process_table.h"
#include "agent/recorder/stack_table.h"
#include "core/profile/task_spec.h"

/* A return address that a walk has read, and what it turned out to be. */
struct return_slot {
	uint64_t runtime_addr;
	const struct mapping *mapping;
	uint32_t location;
	uint32_t from_end; /* where it was, back from the end of the stack's copy */
};

struct return_slots {
	struct return_slot *items; /* innermost first */
	size_t count;
	size_t capacity;
};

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
	struct return_slots returns;
	const struct address_space *returns_space; /* NULL if it may have changed since */
	struct return_slots earlier_returns;
};

void stack_walker_init(struct stack_walker *walker, const struct arch *arch, enum call_stack method,
		       struct binary_set *binaries, struct harvest *harvest);
void stack_walker_deinit(struct stack_walker *walker);

/* Call it whenever a process's mappings may change. */
static inline void stack_walker_forget_returns(struct stack_walker *walker)
{
	walker->returns_space = NULL;
}

/* Starts to fetch what a walk of `sample` will probably read. */
void stack_walker_prefetch(const struct stack_walker *walker, const struct sample_record *sample);

/* A stack that does not reach the start of its thread gets [truncated] as its root. */
uint32_t stack_walker_walk(struct stack_walker *walker, struct live_process *process,
			   const struct sample_record *sample);

/* The same for a caller that has put any frames of the kernel in `frames` itself. */
uint32_t stack_walker_walk_below(struct stack_walker *walker, struct live_process *process,
				 const struct sample_record *sample);

/*
 * For a thread that was seen through /proc, which shows neither a frame pointer nor a link
 * register. Where one is needed and cannot be worked out from the code, the stack is truncated.
 */
uint32_t stack_walker_walk_blocked(struct stack_walker *walker, struct live_process *process,
				   struct registers registers, struct cursor stack);

/* The same, and then makes the thread's later copies whole: see stack_pages.h. */
uint32_t stack_walker_walk_thread(struct stack_walker *walker, struct live_thread *thread,
				  const struct sample_record *sample);

/* A stack of one frame, which has the name of a MODULE_SYNTHETIC binary. */
uint32_t stack_walker_marker(struct stack_walker *walker, struct binary *marker);
