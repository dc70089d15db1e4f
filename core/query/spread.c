#include "core/query/spread.h"

#include <math.h>
#include <sys/param.h>

#include "core/base/memory.h"

void spread_deinit(struct spread *spread)
{
	free(TAKE(spread->values));
	free(TAKE(spread->rises));
}

void spread_add(struct spread *spread, const struct bucket_axis *axis, int64_t from_ns,
		int64_t to_ns, double rate)
{
	int64_t start_ns = MAX(from_ns, axis->from_ns) - axis->from_ns;
	int64_t end_ns = MIN(to_ns, axis->to_ns) - axis->from_ns;

	if (axis->count == 0 || end_ns <= start_ns || rate == 0)
		return;
	if (!spread->values) {
		spread->values = NEW_ARRAY(double, axis->count);
		spread->rises = NEW_ARRAY(double, axis->count);
	}

	int64_t first = start_ns / axis->bucket_ns;
	int64_t last = (end_ns - 1) / axis->bucket_ns;

	/* As if it began and ended with a bucket, and then what that leaves wrong at each end. */
	spread->rises[first] += rate;
	spread->rises[last] -= rate;
	spread->values[first] -= rate * (double)(start_ns - first * axis->bucket_ns);
	spread->values[last] += rate * (double)(end_ns - last * axis->bucket_ns);
}

void spread_sum_into(const struct spread *spread, const struct bucket_axis *axis, double *sums)
{
	double rate = 0;

	for (size_t i = 0; spread->values && i < axis->count; i++) {
		rate += spread->rises[i];
		sums[i] += rint(spread->values[i] + rate * (double)axis->bucket_ns);
	}
}

json_t *buckets_to_json(const double *values, size_t count)
{
	AUTO_JSON json_t *zero = json_integer(0);
	json_t *array = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(array, values[i] != 0 ? json_quantity(values[i])
							    : json_incref(zero));
	return array;
}
