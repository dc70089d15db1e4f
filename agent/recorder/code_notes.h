/*
 * What the assembly view needs besides bytes: the line of each instruction, and the names of what
 * it calls. Finding them is slow, so only functions that matter get them, and most only when the
 * recording is over and the work takes nothing from the program.
 */
#pragma once

#include "agent/binary/symbolizer.h"
#include "agent/recorder/sampled_code.h"

/* All members but `labelled` are borrowed. */
struct code_notes {
	struct sampled_code *code;
	struct symbolizer *symbolizer;
	uint32_t (*frame_at)(void *context, uint64_t elf_addr, const struct symbol *function);
	void *context;
	bool is_system; /* the module is the distribution's */

	struct map labelled; /* addresses that were looked up */
};

struct run_progress {
	uint64_t samples;
	bool is_over;
};

/* Keeps and describes the functions that have earned it by now. */
void code_notes_update(struct code_notes *notes, struct run_progress progress);

void code_notes_deinit(struct code_notes *notes);
