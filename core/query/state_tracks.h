/* The states of a wait run's threads over time, for the tracks of a timeline. */
#pragma once

#include "core/query/spread.h"
#include "core/query/thread_states.h"

/*
 * An array with the "states" of `track_count` tracks, and then of all together. `track_of_thread`
 * has one of those tracks for each member. Only the filter's execution and `idle` count.
 */
json_t *state_tracks_to_json(const struct filter *filter, const struct bucket_axis *axis,
			     const size_t *track_of_thread, size_t track_count);
