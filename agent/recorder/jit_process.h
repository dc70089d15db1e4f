/*
 * A process that holds a runtime or generated code. An address in such code means something else
 * in each process, so each has locations of its own. Both of the recorder's threads know it.
 */
#pragma once

#include <pthread.h>

#include "agent/runtime/process_view.h"
#include "agent/runtime/runtime.h"

struct binary;

/* What the draining thread tells the naming thread, whenever it has changed. */
struct jit_news {
	struct jit_process *process;
	enum runtime runtime;
	uint64_t samples;
	bool has_children;
	bool has_ended;
};

struct jit_process {
	uint32_t index;	 /* counted from zero, in the order of the first news */
	uint32_t parent; /* the index of the process that it inherited code from, or NO_INDEX */
	struct process_view view; /* the naming thread releases it, once it has ended */

	/* The draining thread's own. */
	struct binary *code;
	struct jit_news now;
	struct jit_news told;

	pthread_mutex_t lock;
	VECTOR(uint64_t) retired_keys; /* locations whose address now holds other code */
};
