/* What a comparison of one region can judge, in place of the whole runs' times and counters. */
#pragma once

#include "core/query/compare/measure.h"
#include "core/query/regions/region_sums.h"

static inline bool pairing_has_region(const struct pairing *pairing)
{
	return pairing->runs[BASELINE].filter.region != 0;
}

/* The error for a region that either run lacks. Text that names none is no error. */
struct error *region_check_sides(const struct profile *const profiles[SIDE_COUNT],
				 const char *text);

/* Appends the region's time, its parts on and off the CPU, its calls, and each of its events. */
void region_measures_add(measure_list *measures, const struct pairing *pairing);

/* One of those by name. */
struct measure region_measure_of(const struct pairing *pairing, const char *name);

/* Its value in each execution of one run. `values` starts at zero. */
struct measurements region_measure_side(const struct filter *filter, const char *name,
					double *values);

/* The time that the filter's region was on a CPU, or NAN. */
double region_running_ns(const struct filter *filter);

/* A region's time in its run. Without a region it is unavailable. */
struct measurements region_time_measurements(const struct profile *profile,
					     const struct region *region);

/* As measure_check_name(), for a region that both runs have. */
struct error *region_measure_check_name(const struct profile *const profiles[SIDE_COUNT],
					const char *region, const char *name);
