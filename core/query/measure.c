#include "core/query/measure.h"

#include "core/query/weighing.h"

struct error *measure_check_name(const struct profile *const profiles[SIDE_COUNT], const char *name)
{
	return metric_unknown(profiles[BASELINE], name);
}
