/* Spans of time, shared out over buckets at a cost that does not depend on their length. */
#pragma once

#include "core/base/json.h"

/* The last bucket may be shorter. */
struct bucket_axis {
	int64_t from_ns;
	int64_t to_ns;
	int64_t bucket_ns;
	size_t count;
};

/* All zeros is empty, and takes no memory until something is added. */
struct spread {
	double *values;
	double *rises; /* how the rate over whole buckets changes at each */
};

void spread_deinit(struct spread *spread);

/* Adds `rate` for each nanosecond of a span that lies on the axis. Times are not negative. */
void spread_add(struct spread *spread, const struct bucket_axis *axis, int64_t from_ns,
		int64_t to_ns, double rate);

/* Adds what each bucket has, in whole nanoseconds, to `sums`. */
void spread_sum_into(const struct spread *spread, const struct bucket_axis *axis, double *sums);

json_t *buckets_to_json(const double *values, size_t count);
