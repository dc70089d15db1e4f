/* Keeping a forked child from holding its parent's descriptors. */
#pragma once

#include "core/base/vector.h"

struct descriptor_list {
	int *items;
	size_t count;
	size_t capacity;
};

/* Closes all but the standard streams and those listed. */
void descriptors_close_except(const struct descriptor_list *kept);

/* Opens /dev/null as each standard stream that is closed, so that nothing else lands there. */
void descriptors_fill_standard_streams(void);

/* Raises the soft limit on open files to the hard one. */
void descriptors_raise_limit(void);
