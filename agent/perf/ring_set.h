/*
 * The ring buffers that events write to: two for each CPU. Mappings, forks and exits have a ring
 * of their own, so that a flood of samples cannot drop them, and each can wake the reader at once.
 * A wait analysis adds up to two, so that durations stay whole even when stacks are dropped.
 *
 * A ring belongs to an idle event on the calling process, so it outlives every target. Locked
 * memory is charged to whoever maps a ring first; a child without privilege can then map it again.
 */
#pragma once

#include "agent/perf/cpus.h"
#include "core/base/error.h"

struct ring {
	int fd;
	size_t data_bytes;
	struct perf_event_mmap_page *page; /* the control page, which the data follows */
};

enum ring_role {
	RING_SAMPLES,
	RING_CHANGES,
	RING_SWITCHES, /* and wake-ups */
	RING_SWITCH_SAMPLES,
	RING_ROLE_COUNT
};

struct cpu_rings {
	struct cpu cpu;
	struct ring of[RING_ROLE_COUNT];
};

struct ring_set {
	enum ring_role last_role; /* each CPU has the rings up to this one */
	VECTOR(struct cpu_rings) cpus;
};

/* As much of `wanted_bytes` as the cap on all rings together leaves for each. */
size_t ring_set_largest_bytes(size_t wanted_bytes);

/* Makes sample rings of `wanted_bytes`, or as near to that as the limits on memory allow. */
struct error *ring_set_init(struct ring_set *set, size_t wanted_bytes, enum ring_role last_role);
void ring_set_deinit(struct ring_set *set);

/* Maps the rings again in a forked child, which does not inherit the mappings. */
struct error *ring_set_remap(struct ring_set *set);

/* Of one CPU's ring; 0 if there is none. */
size_t ring_set_bytes(const struct ring_set *set, enum ring_role role);
