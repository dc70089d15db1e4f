/* The rows of `threads` in a run without samples, by the ids of the latest execution's threads. */
#pragma once

#include "core/profile/batch.h"

/* Set the first two members, and leave the rest zero. */
struct thread_index {
	struct profile *profile;
	struct batch_encoder *encoder;
	uint32_t execution;
	struct map rows;
};

/* Finds or adds the thread's row, and gives it the thread's names. */
uint32_t thread_index_put(struct thread_index *index, struct thread thread);

/* The same, but a new row is named from /proc if the thread still lives. */
uint32_t thread_index_find(struct thread_index *index, uint32_t execution, uint32_t pid,
			   uint32_t tid);

void thread_index_deinit(struct thread_index *index);
