/*
 * A stretch of code that runs from its start to its end. The registers at one instruction in it
 * give the addresses of others too, as far as the arithmetic in between can be followed or undone.
 */
#pragma once

#include "core/base/vector.h"
#include "core/disasm/architecture.h"

enum {
	BLOCK_STEP_LIMIT = 128,
	BLOCK_REGISTER_COUNT = 32,
};

struct block_step {
	uint64_t address;
	struct memory_step use;
};

struct access_block {
	VECTOR(struct block_step) steps;
	uint64_t end;
};

/* Decodes the block that holds `address`. `skids` is the function's skid_table_create(). */
void access_block_init(struct access_block *block, const struct architecture *architecture,
		       const struct code_view *function, const uint8_t *skids, uint64_t address);
void access_block_deinit(struct access_block *block);
DEFINE_AUTO_DEINIT(access_block)

/*
 * Gives each step's address, or 0 if it has none or that cannot be told. `registers` are as they
 * are before step `at` runs, and `bias` turns an address in the binary into one at run time.
 */
void access_block_find_addresses(const struct access_block *block, size_t at,
				 const uint64_t *registers, uint64_t bias, uint64_t *addresses);
