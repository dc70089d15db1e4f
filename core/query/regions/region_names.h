/* The names of a run's marked regions, and which of them somebody means. */
#pragma once

#include "core/profile/profile.h"

/* Strings of the profile, each once, in the order in which the run first has them. */
typedef VECTOR(uint32_t) region_name_list;

/* The caller frees the vector. */
region_name_list region_names_of(const struct profile *profile);

/* Whether a selection's `region` names one. */
bool region_is_given(const char *text);

/*
 * Gives the string of the region with that very name, or else of the only one that differs from it
 * in case, outer white space or quotes. The error lists the regions, and calls the run `subject`.
 */
struct error *region_find(const struct profile *profile, const char *text, const char *subject,
			  uint32_t *out);
