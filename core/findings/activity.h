/* What well-known routines of libraries, runtimes and the kernel do, told by their names. */
#pragma once

#include "core/profile/profile.h"

/* A set of these describes a stack. All but the last hold for everything that a routine calls. */
enum activity {
	ALLOCATING = 1 << 0,
	COPYING = 1 << 1,
	FAULTING = 1 << 2,
	LOCKING = 1 << 3,
	CONTENDED = 1 << 4, /* on a path that only a lock held by another thread leads to */
	RELEASING = 1 << 5, /* a lock, as opposed to taking it */
	SPINNING = 1 << 6,
	IN_SYSTEM_CALL = 1 << 7,
	TRANSFERRING = 1 << 8, /* in a system call that reads or writes */
	IN_KERNEL = 1 << 9,
	CROSSING = 1 << 10, /* on the way into or out of the kernel, not at work in it */
	ACTIVITY_SET_COUNT = 1 << 11
};

enum {
	ACTIVITY_INITIALS = 128
};

/* The known names, found by their first letter. */
struct routine_index {
	VECTOR(struct known_routine) by_initial[ACTIVITY_INITIALS];
};

struct known_routine {
	const char *pattern; /* a whole name, or the start of one before a "*" */
	size_t length;
	unsigned activities;
};

void routine_index_init(struct routine_index *index);
void routine_index_deinit(struct routine_index *index);
DEFINE_AUTO_DEINIT(routine_index)

/* Of a name outside the kernel. It may have a suffix such as "@plt". */
unsigned routine_activities(const struct routine_index *index, const char *name);

unsigned function_activities(const struct routine_index *index, const struct profile *profile,
			     uint32_t function);
