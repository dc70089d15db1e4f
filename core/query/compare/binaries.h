/* Finding which modules of two runs are builds of one program or library. */
#pragma once

#include "core/profile/profile.h"
#include "core/query/compare/sides.h"

struct counterpart {
	uint32_t module;     /* in the other run, or NO_INDEX */
	bool is_same_build;  /* by build id; without one, by the code that both runs kept */
	bool has_other_code; /* they differ at an address that both kept */
};

/* A counterpart for each module of one side. The caller frees them. */
struct counterpart *binaries_find_counterparts(const struct profile *const profiles[SIDE_COUNT],
					       enum side side);
