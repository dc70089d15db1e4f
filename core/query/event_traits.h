/* How a metric's samples were taken, which decides what may be read from them. */
#pragma once

#include "core/query/weighing.h"

struct event_traits {
	bool is_named;	  /* an event that the task asked for, and not the clock of CPU time */
	bool is_complete; /* every occurrence is in a sample, so chance has no part in its sums */
	bool is_exact;	  /* its samples lie on the instruction that caused them */
	bool is_partial;  /* a part of what happened had no chance to be sampled */
};

struct event_traits event_traits_of(const struct profile *profile, const struct scale *scale);

/* Sets "exact" and "skid_corrected": how the metric's samples were put down to instructions. */
void placement_set_json(json_t *json, const struct weighing *weighing);

/* The recorder's figures for each event that it sampled by name. */
json_t *sampled_events_to_json(const struct profile *profile);
