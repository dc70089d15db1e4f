/* Self and total cost under any grouping of frames, in one walk of the stack tree. */
#pragma once

#include "core/query/weighing.h"

struct cost {
	struct amount self;  /* samples whose innermost frame is in the group */
	struct amount total; /* samples with any frame in the group, each counted once */
};

/*
 * `group_of_frame` has a group below `group_count`, or NO_INDEX, for each frame of the profile.
 * Returns each group's cost. The caller frees it.
 */
struct cost *tally_frames(const struct weighing *weighing, const uint32_t *group_of_frame,
			  size_t group_count);
