/* A run's marked regions, each added up over its threads and executions. */
#pragma once

#include "core/query/filter.h"

/* A region's wall time, as a figure of repeats and comparisons. */
#define REGION_TIME_NAME "region-time"

/* The most regions in a list. */
#define REGION_ROW_LIMIT 1024

/* The least trustworthy source of some rows, and the string that says why. */
struct provenance {
	enum value_source source;
	uint32_t note;
};

/* Sums of the members of a region_time. All zeros is empty. */
struct region_sum {
	double calls;
	double recursive_calls;
	double cut_calls;
	double wall_ns;
	double running_ns;
	double memory_stall_ns;
	double waiting_ns[REASON_COUNT];
	struct provenance time;
	struct provenance stall;
	struct provenance waits;
};

void region_sum_add(struct region_sum *sum, const struct region_time *row);

/* NAN if there is no such time. A call inside another of the same region is a part of that. */
double region_per_call_ns(const struct region_sum *sum);

struct region {
	uint32_t name;	 /* string */
	uint32_t parent; /* string: what it was inside on its longest thread, or 0 */
	uint32_t depth;	 /* see regions_nest() */
	struct region_sum sum;
	size_t threads;		  /* the most that it had in one execution */
	double longest_thread_ns; /* each execution's longest, added up */
	VECTOR(uint32_t) rows;	  /* of the profile's `regions` */
	VECTOR(uint32_t) counts;  /* of its `event_counts`; none is a part of another */
};

struct regions {
	const struct profile *profile;
	VECTOR(struct region) list; /* by falling wall time */
};

/* Under the filter's execution, threads and region. Nothing else in it can narrow a region. */
struct regions regions_collect(const struct filter *filter);

/* All of a run's. */
struct regions regions_of(const struct profile *profile);

void regions_deinit(struct regions *regions);
DEFINE_AUTO_DEINIT(regions)

/* Keeps the first `limit` at most, and puts each after its parent, one level deeper. */
void regions_nest(struct regions *regions, size_t limit);
