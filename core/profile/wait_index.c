#include "core/profile/wait_index.h"

#include <math.h>

#include "core/base/memory.h"
#include "core/profile/idle_waits.h"

uint32_t profile_wait_metric(const struct profile *profile)
{
	for (uint32_t i = 0; i < profile->metrics.count; i++) {
		const struct metric *metric = &profile->metrics.items[i];

		if (metric->base == i && metric->scale == 1 &&
		    text_equals(profile_string(profile, metric->name), WAIT_TIME_METRIC))
			return i;
	}
	return NO_INDEX;
}

enum wait_reason wait_reason_named(const char *name)
{
	if (!name)
		return REASON_UNKNOWN;

	int index = text_index(name, wait_reason_names, REASON_COUNT);

	return index < 0 ? REASON_OTHER : (enum wait_reason)index;
}

static struct wait_labels *read_labels(const struct profile *profile)
{
	struct wait_labels *all = NEW_ARRAY(struct wait_labels, profile->label_sets.count + 1);

	all[0].reason = REASON_UNKNOWN;
	for (size_t i = 0; i < profile->label_sets.count; i++) {
		const struct label_set *set = &profile->label_sets.items[i];
		const char *key = profile_string(profile, set->key);
		const char *value = profile_string(profile, set->value);
		struct wait_labels labels = all[(uint32_t)(set->rest + 1)];

		if (text_equals(key, REASON_LABEL))
			labels.reason = wait_reason_named(value);
		else if (text_equals(key, SYSCALL_LABEL))
			labels.syscall = *value ? set->value : 0;
		else if (text_equals(key, LOCK_LABEL))
			labels.lock = *value ? set->value : 0;
		all[i + 1] = labels;
	}
	return all;
}

struct wait_index *wait_index_create(const struct profile *profile)
{
	uint32_t metric = profile_wait_metric(profile);

	if (metric == NO_INDEX)
		return NULL;

	struct wait_index *index = NEW(struct wait_index);

	index->metric = metric;
	index->labels = read_labels(profile);
	index->is_idle = idle_waits_judge(profile, index);
	return index;
}

void wait_index_destroy(struct wait_index *index)
{
	if (!index)
		return;
	free(index->labels);
	free(index->is_idle);
	free(index);
}

const struct wait_index *profile_wait_index(const struct profile *profile,
					    struct wait_index **owned)
{
	if (profile->call_table)
		return profile->wait_index;
	*owned = wait_index_create(profile);
	return *owned;
}

double thread_time_unknown_ns(const struct thread_time *row)
{
	double known_ns = fmax(0, (double)row->running_ns) + fmax(0, (double)row->runnable_ns) +
			  fmax(0, (double)row->blocked_ns);

	return fmax(0, (double)(row->to_ns - row->from_ns) - known_ns);
}
