/* What a selection makes of one sample, worked out the slow and plain way. */
#pragma once

#include "core/query/reshape.h"
#include "tests/unit/sketch.h"

#define NAIVE_DEPTH_LIMIT 16

/* Functions, root first. */
struct naive_stack {
	uint32_t functions[NAIVE_DEPTH_LIMIT];
	size_t depth; /* zero for a sample that is not taken */
};

/* NO_INDEX stands for "not chosen". */
struct naive_selection {
	uint32_t thread;
	uint32_t focus;
	uint32_t drop;
	uint32_t hide[2];
	int64_t from_ns;
	int64_t to_ns;
	bool folds_inlined;
	enum recursion recursion;

	struct selection selection; /* the same, as a query takes it */
	struct text_list texts;
};

void naive_selection_init(struct naive_selection *naive, const struct profile *profile,
			  uint64_t *seed);
void naive_selection_deinit(struct naive_selection *naive);
DEFINE_AUTO_DEINIT(naive_selection)

struct naive_stack naive_stack_of(const struct naive_selection *naive,
				  const struct profile *profile, const struct sample *sample);

bool naive_stack_holds(const struct naive_stack *stack, uint32_t function);
