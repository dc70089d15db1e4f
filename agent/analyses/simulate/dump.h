/*
 * One of callgrind's dumps: what each instruction cost one thread since the dump before. It is
 * untrusted, and must have been written with the options of valgrind.c.
 */
#pragma once

#include "core/base/buffer.h"
#include "core/base/error.h"
#include "core/base/string_pool.h"

enum cost {
	COST_INSTRUCTIONS,
	COST_INSTRUCTION_MISSES,
	COST_INSTRUCTION_LAST_MISSES,
	COST_LOADS,
	COST_LOAD_MISSES,
	COST_LOAD_LAST_MISSES,
	COST_STORES,
	COST_STORE_MISSES,
	COST_STORE_LAST_MISSES,
	COST_CONDITIONALS,
	COST_CONDITIONAL_MISSES,
	COST_INDIRECTS,
	COST_INDIRECT_MISSES,
	COST_COUNT
};

/* Centuries of simulation, and far enough from 2^63 for any sum of costs. */
#define COST_LIMIT ((int64_t)1 << 58)

struct costs {
	int64_t of[COST_COUNT];
};

/* Adds to `sum`, each of which stops at COST_LIMIT. */
void costs_add(struct costs *sum, const struct costs *more);

struct dump_row {
	uint32_t object;  /* among `objects`; NO_INDEX outside the .text of every file */
	uint64_t address; /* an ELF address, or without an object the one at run time */
	struct costs costs;
};

enum dump_cause {
	DUMP_IN_PASSING,
	DUMP_BEFORE_CALL, /* of fork, exec or the like */
	DUMP_AT_EXIT
};

struct dump {
	uint32_t pid;
	uint32_t thread; /* Valgrind's number for it, from 1 */
	enum dump_cause cause;

	/* The span in executed blocks of code. A forked process goes on from its parent's count. */
	uint64_t first_block;
	uint64_t last_block;

	struct string_pool objects;   /* paths */
	VECTOR(struct dump_row) rows; /* an address may have several */
};

/* Fails with ERROR_CORRUPT unless it is whole and its rows add up to its totals. */
struct error *dump_parse(const struct buffer *text, struct dump *out);

void dump_deinit(struct dump *dump);
DEFINE_AUTO_DEINIT(dump)
