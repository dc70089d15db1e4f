/* Samples a program, and keeps its records whole, so that they can be unwound more than once. */
#pragma once

#include <sys/types.h>

#include "agent/perf/record.h"
#include "core/base/error.h"
#include "core/base/vector.h"

struct sample_store {
	struct record_source source; /* gives the records again; first, as in every source */
	VECTOR(struct perf_record) records;
	VECTOR(void *) copies;
	size_t next_record;
	size_t sample_count;
	pid_t pid; /* stopped, with its mappings still in place */
};

/* Takes user-mode samples of one process at 10 kHz, until there are `wanted`. */
struct error *sample_store_fill(struct sample_store *store, char **command, size_t wanted);

/* Also kills the program. */
void sample_store_deinit(struct sample_store *store);
DEFINE_AUTO_DEINIT(sample_store)
