/* From accounts to regions: each region gets the accounts in whose chain it is. It does no I/O. */
#pragma once

#include "agent/analyses/regions/region_harvest.h"

/* An account as the profile knows it. */
struct placed_account {
	uint32_t thread; /* as the accounts number them */
	uint32_t parent;
	uint32_t name;			  /* string */
	int64_t sampled_ns[REASON_COUNT]; /* its samples of waiting */
};

struct region_sum {
	uint32_t thread; /* a row of the profile, or NO_INDEX */
	uint32_t name;	 /* string */
	uint32_t parent; /* string */
	struct region_figures figures;
	int64_t sampled_ns[REASON_COUNT];
	struct reading *readings; /* by slot; NULL if it has none */
};

/* Set the first member, and leave the rest zero. */
struct region_sums {
	size_t slot_count;
	VECTOR(struct region_sum) all;
	struct map by_thread_and_name;
};

/* Adds one account, whose thread has the row `thread`. NO_INDEX thus sums up over threads. */
void region_sums_add(struct region_sums *sums, const struct placed_account *accounts,
		     uint32_t account, uint32_t thread, const struct region_harvest *harvest);

void region_sums_deinit(struct region_sums *sums);
DEFINE_AUTO_DEINIT(region_sums)

/* A running time is never longer than the wall time, whatever the two clocks made of it. */
int64_t region_sum_running_ns(const struct region_sum *sum);
