/*
 * What one run's waits are made of, and how much such waits vary. Waits are measured and not
 * sampled, so their number says nothing of their error: one long wait is as exact as many short
 * ones. What is not known without repeats is how much the next run would differ.
 */
#pragma once

#include "core/query/statistics.h"
#include "core/query/weighing.h"

/* The least deviation of an execution's waits: one more wake-up or one slow one. */
#define WAIT_GRAIN_NS 1e6

/* The parts of a cost are the reasons for waiting, and after those the time on a CPU. */
enum {
	PART_RUNNING = REASON_COUNT,
	MIX_PART_COUNT
};

/* The value is a cost's assumed deviation between runs. The samples are those of time on a CPU. */
typedef struct amount wait_spread;

struct wait_mix {
	double sums[MIX_PART_COUNT][BATCH_LIMIT];
	wait_spread spreads[MIX_PART_COUNT];
	wait_spread spread;    /* of them all */
	struct amount running; /* the samples of time on a CPU */
	double other_load;     /* the share of the machine's CPUs that others took, or NAN */
	double lost_ns;	       /* thread time without records */
	double *idle_ns;       /* for each execution */
};

/* NULL unless it weighs waits. */
struct wait_mix *wait_mix_create(const struct weighing *run);
void wait_mix_destroy(struct wait_mix *mix);

/* One part over all executions. */
double wait_mix_total(const struct wait_mix *mix, size_t part);

/* The spread of each stack of its weighing. The caller frees them. */
wait_spread *wait_spreads_of_stacks(const struct wait_mix *mix, const struct weighing *run);

const char *wait_part_name(size_t part);
