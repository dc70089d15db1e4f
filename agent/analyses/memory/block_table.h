/* The blocks of code that samples have fallen into, each decoded once. */
#pragma once

#include "agent/recorder/address_space.h"
#include "core/disasm/access_block.h"

/* What is still to be found out about how a step moves through memory. */
enum step_state {
	STEP_UNMEASURED,
	STEP_SUSPECT, /* it needs a long burst */
	STEP_MEASURED,
};

struct sampled_block {
	uint32_t number;
	struct binary *binary;
	struct access_block code;
	uint32_t samples;
	uint32_t due_samples; /* from when on it is measured, or measured again */
	int64_t latest_ns;    /* of its samples */
	bool has_burst;
	bool was_cut_short;		  /* it stopped running during this measurement */
	bool is_judged;			  /* some measurement of it was whole */
	uint32_t suspect_hits;		  /* how long a burst its suspects need */
	uint8_t states[BLOCK_STEP_LIMIT]; /* enum step_state */
};

/* All zeros is empty. */
struct block_table {
	VECTOR(struct sampled_block *) blocks;
	struct map block_by_step; /* by module and address */
	VECTOR(uint8_t *) skid_tables;
	struct map skids_by_function;
};

/*
 * The block around an instruction, and in *step its place there. NULL for code whose function is
 * not known. The binary is in a stack already, and the block lives as long as the table.
 */
struct sampled_block *block_table_find(struct block_table *table, struct binary *binary,
				       uint64_t elf_addr, size_t *step);
void block_table_deinit(struct block_table *table);

/* Whether the step uses a fixed slot of its function's own frame. */
bool step_uses_frame(const struct memory_step *step, const struct arch *arch,
		     const struct registers *registers);
