/* The lines at which a run's samples of an event lie. */
#pragma once

#include "core/findings/blame.h"

/* Without sites if the run did not sample the event. Inlined library code counts for its caller. */
struct blame blame_event(const struct profile *profile, const char *event);

/*
 * The same for a simulation, with only the misses that a prefetcher could not have hidden. The
 * simulation has none, so there a walk through memory in order misses once in every line of cache.
 */
struct blame blame_scattered_misses(const struct profile *profile, const char *misses,
				    const char *accesses);
