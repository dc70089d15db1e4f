/* A run's series: their totals, and their values in buckets of time. See docs/results.md. */
#pragma once

#include "core/profile/profile.h"

/* What a series' readings come to. One that has none is all zeros. */
struct series_total {
	double sum; /* of an amount's values; of a level's, each times its interval */
	double covered_ns;
	double peak; /* a level's highest reading; an amount's highest rate, for each second */
	double last; /* the latest value */
	size_t readings;
};

/*
 * A total for each series of the profile, over one execution or, with NO_INDEX, over all. Readings
 * that are out of order or outside time are left out, here and in buckets. The caller frees it.
 */
struct series_total *series_totals(const struct profile *profile, uint32_t execution);

/* The first series with this name and subject (NULL for ""), or NO_INDEX. */
uint32_t series_find(const struct profile *profile, const char *name, const char *subject);

struct series_cell {
	double sum; /* as in a total */
	double covered_ns;
};

/* Every series in buckets of time, with the executions laid end to end. */
struct series_buckets {
	double length_ns;
	double bucket_ns; /* the last bucket runs to the end */
	size_t count;
	struct series_cell *cells; /* `count` for each series; the caller frees them */
};

/* At most `limit` buckets, each at least `narrowest_ns` wide unless there is only one. */
struct series_buckets series_buckets_fill(const struct profile *profile, size_t limit,
					  double narrowest_ns);

/* Zero, NULL and "" mean the default. */
struct series_request {
	const char *names;     /* with commas between; one that ends in "." is a prefix */
	const char *execution; /* from 1; by default all, one after another */
	size_t buckets;	       /* the most to give */
};

struct error *query_series(const struct profile *profile, const struct series_request *request,
			   json_t **out);

/* The smallest of 1, 2, 5, 10, 20... that is at least `value`, which is finite. */
double round_bucket_size(double value);
