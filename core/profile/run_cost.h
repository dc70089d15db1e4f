/*
 * What a run takes to load and to query, told from its chunks' headers before any is unpacked.
 * Files and batches are untrusted, and a few compressed bytes can stand for any number of rows.
 */
#pragma once

#include "core/profile/chunk.h"

/* A run may take this much memory, and RUN_EXPANSION_LIMIT times its compressed size on top. */
#define RUN_FREE_BYTES (512ULL << 20)
#define RUN_EXPANSION_LIMIT 400

/* A run's facts, as JSON text. */
#define RUN_FACT_LIMIT 256
#define RUN_FACTS_LIMIT_BYTES (2U << 20)

/* All zeros is a run without chunks, which only its compressed size limits. */
struct run_cost {
	uint64_t limit_bytes; /* of memory, whatever the compressed size; zero for none */
	uint64_t rows[TABLE_COUNT];
	uint64_t blob_bytes;
	uint64_t packed_bytes;
	uint64_t work_bytes; /* all that is unpacked, rows that are restated later included */
};

/* Counts the run's next chunk. Fails if it cannot follow those before it, or has too many rows. */
struct error *run_cost_add(struct run_cost *cost, const struct chunk *chunk);

/* Fails with ERROR_TOO_LARGE if the chunks so far cost more than they may. */
struct error *run_cost_check(const struct run_cost *cost);

/* The same with what only shows in the rows, once these chunks have made a valid profile. */
struct error *run_cost_check_profile(const struct run_cost *cost, const struct profile *profile);

struct error *run_cost_check_facts(size_t count, size_t size_bytes);
