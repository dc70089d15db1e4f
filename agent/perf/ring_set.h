/*
 * The ring buffers that events write to: two for each CPU. Mappings, forks and exits have a ring
 * of their own, so that a flood of samples cannot drop them, and each can wake the reader at once.
 * A wait analysis adds up to two, so that durations stay whole even when stacks are dropped.
 * Each event that is sampled by name has one or two more, which tell whose a sample or a loss is.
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

#define SAMPLED_EVENT_LIMIT 24

enum ring_role {
	RING_SAMPLES,
	RING_CHANGES,
	RING_SWITCHES, /* and wake-ups */
	RING_SWITCH_SAMPLES,
	RING_EVENT, /* the first of one for each event that is sampled by name */
	RING_SPARES = RING_EVENT + SAMPLED_EVENT_LIMIT, /* the same: see occurrences.h */
	RING_ROLE_COUNT = RING_SPARES + SAMPLED_EVENT_LIMIT
};

struct cpu_rings {
	struct cpu cpu;
	struct ring of[RING_ROLE_COUNT];
};

struct ring_set {
	uint64_t roles; /* a bit for each ring that a CPU has */
	VECTOR(struct cpu_rings) cpus;
};

#define RING_BIT(role) (UINT64_C(1) << (role))

static inline bool ring_set_has(const struct ring_set *set, enum ring_role role)
{
	return set->roles & RING_BIT(role);
}

/* As much of `wanted_bytes` as the cap on all rings together leaves for each. */
size_t ring_set_largest_bytes(size_t wanted_bytes);

/* Makes sample rings of `wanted_bytes`, or as near to that as the limits on memory allow. */
struct error *ring_set_init(struct ring_set *set, size_t wanted_bytes, uint64_t roles);
void ring_set_deinit(struct ring_set *set);

/* Maps the rings again in a forked child, which does not inherit the mappings. */
struct error *ring_set_remap(struct ring_set *set);

/* Of one CPU's ring; 0 if there is none. */
size_t ring_set_bytes(const struct ring_set *set, enum ring_role role);
