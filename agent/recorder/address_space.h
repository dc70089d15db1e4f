/* The executable mappings of one process, as they are at the time of the record being handled. */
#pragma once

#include "agent/recorder/binary_set.h"

struct mapping {
	uint64_t start;
	uint64_t end;
	uint64_t bias; /* a run-time address less this is the binary's own address */
	struct binary *binary;
};

struct address_space {
	VECTOR(struct mapping) mappings; /* sorted, and without overlaps */
};

/* The kernel reports no unmapping, so a new mapping replaces whatever lay under it. */
void address_space_map(struct address_space *space, const struct mapping_record *record,
		       struct binary *binary);

/* Returns NULL for an address that is not executable. */
const struct mapping *address_space_find(const struct address_space *space, uint64_t runtime_addr);

void address_space_copy(struct address_space *space, const struct address_space *original);
void address_space_deinit(struct address_space *space);
