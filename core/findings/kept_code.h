/* Looks at the machine code that a run has kept, where names do not tell enough. */
#pragma once

#include "core/profile/profile.h"

/* All zeros but for the profile is a valid start. It is indexed at the first question. */
struct kept_code {
	const struct profile *profile;
	bool is_indexed;
	VECTOR(struct kept_entry) ranges;
	VECTOR(struct kept_entry) labels;
};

struct kept_entry {
	uint64_t key; /* its module and address */
	uint32_t row;
};

/* For a caller's location, the name of what it calls directly, such as "free@plt"; or NULL. */
const char *kept_code_callee(struct kept_code *code, const struct location *location);

/* For a sampled location, whether it follows an instruction that only a spinning loop has. */
bool kept_code_pauses(struct kept_code *code, const struct location *location);

void kept_code_deinit(struct kept_code *code);
DEFINE_AUTO_DEINIT(kept_code)
