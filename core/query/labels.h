/* Samples' labels, as something to group and to select by. */
#pragma once

#include "core/profile/wait_index.h"

/* A member stands for a set of labels or none, on a sample that is a wait or is not. */
static inline size_t label_member_count(const struct profile *profile)
{
	return 2 * (profile->label_sets.count + 1);
}

/* `wait_metric` is that of profile_wait_metric(). */
static inline uint32_t label_member(const struct sample *sample, uint32_t wait_metric)
{
	return 2 * (sample->labels + 1) + (sample->metric == wait_metric);
}

/*
 * Each member's value for the key, or NULL where it has none. In a run with waits every member has
 * a reason. The texts are borrowed, and the caller frees the array.
 */
const char **labels_values(const struct profile *profile, const char *key);

/* A flag for each member: whether any of its labels has the key and one of the values. */
bool *labels_holding(const struct profile *profile, const char *key, const char *const *values,
		     size_t value_count);

/* Reads a selection's `labels`. Gives a flag for each member, unless the text is blank. */
struct error *labels_read_selection(const struct profile *profile, const char *text, bool **out);
