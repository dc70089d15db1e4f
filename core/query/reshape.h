/* A profile with other stacks: re-rooted at a function, without some, or without recursion. */
#pragma once

#include "core/profile/profile.h"

/* Has the cost of stacks whose frames are all hidden. */
#define HIDDEN_NAME "[hidden]"

enum recursion {
	RECURSION_KEEP,
	RECURSION_DIRECT,
	RECURSION_ALL,
	RECURSION_COUNT
};

/* The arrays have a flag for each function, or are NULL. */
struct reshaping {
	const bool *focus;
	const bool *hidden;
	bool folds_inlined;
	bool folds_libraries;
	enum recursion recursion;
};

/*
 * `profile` borrows most tables from the run. Its stacks have no locations: each is one frame,
 * which the call table gives. Several stacks may be alike. The samples are the run's, so their
 * stacks must go through `stack_of_recorded`.
 */
struct reshaped {
	struct profile profile;
	uint32_t *stack_of_recorded; /* NO_INDEX for one outside the focus */
	bool has_hidden;	     /* one more function and frame than the run */
};

/* `run` must outlive the result. */
struct reshaped *reshaped_create(const struct profile *run, const struct reshaping *reshaping);
void reshaped_destroy(struct reshaped *reshaped);
