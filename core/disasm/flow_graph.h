/* The basic blocks of a function, and its loops. */
#pragma once

#include "core/base/map.h"
#include "core/disasm/sweep.h"

/* What the graph needs to know of each instruction, besides its flow. */
struct flow_link {
	uint32_t target;    /* the instruction that it jumps to, or NO_INDEX */
	bool starts_part;   /* the instruction before it does not lead to it */
	bool is_entry;	    /* callers come in here */
	bool never_returns; /* a call, as of abort() */
};

/* Instructions that run in a row. A call does not end a block. */
struct block {
	uint32_t first;
	uint32_t count;
	uint32_t loop; /* the innermost, or NO_INDEX */
};

/* All the ways back to one block. Where that block is the only way in, it is a natural loop. */
struct loop {
	uint32_t header;       /* a block */
	uint32_t parent;       /* a later loop, or NO_INDEX */
	uint32_t depth;	       /* 1 for an outermost loop */
	uint32_t instructions; /* with those of its inner loops */
};

struct flow_graph {
	VECTOR(struct block) blocks; /* in the order of the instructions */
	VECTOR(struct loop) loops;
	uint32_t *block_of_instruction;
};

/*
 * Takes about linear time. Jump tables are not in the code, so a block that nothing else leads to
 * is taken for a case of the indirect jump before it.
 */
void flow_graph_init(struct flow_graph *graph, const struct instruction_list *instructions,
		     const struct flow_link *links);
void flow_graph_deinit(struct flow_graph *graph);
DEFINE_AUTO_DEINIT(flow_graph)

/* Whether a function of this name is known not to come back to its caller. */
bool callee_never_returns(const char *name);
