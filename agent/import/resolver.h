/* Gives a finished run the names and the source that it lacked. */
#pragma once

#include "agent/import/binary_finder.h"
#include "core/profile/profile.h"

/*
 * Names again the code of each module for which a better file is found, and keeps its source. This
 * makes the tables of functions and frames anew. Appends {"module", "names"} to `gains`.
 */
void resolve_names(struct profile *profile, const struct binary_finder *finder, json_t *gains,
		   json_t *warnings);

/* A run may come from anybody, so the paths that it names are looked for only in `source_dir`. */
void resolve_sources(struct profile *profile, const char *source_dir);

size_t profile_count_source_texts(const struct profile *profile);
