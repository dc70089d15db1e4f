/*
 * The ring buffers that events write to: two for each CPU. Mappings, forks and exits have a ring
 * of their own, so that a flood of samples cannot drop them, and each can wake the reader at once.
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

struct cpu_rings {
	struct cpu cpu;
	struct ring samples;
	struct ring changes;
};

struct ring_set {
	VECTOR(struct cpu_rings) cpus;
};

/* As much of `wanted_bytes` as the cap on all rings together leaves for each. */
size_t ring_set_largest_bytes(size_t wanted_bytes);

/* Makes sample rings of `wanted_bytes`, or as near to that as the limits on memory allow. */
struct error *ring_set_init(struct ring_set *set, size_t wanted_bytes);
void ring_set_deinit(struct ring_set *set);

/* Maps the rings again in a forked child, which does not inherit the mappings. */
struct error *ring_set_remap(struct ring_set *set);

size_t ring_set_sample_bytes(const struct ring_set *set);
