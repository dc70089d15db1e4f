/* A run's times, metrics and counters in each execution, with their mean and spread. */
#pragma once

#include "core/profile/profile.h"

/* A summary's "repeats"; null unless the run was repeated. */
json_t *repeats_to_json(const struct profile *profile);

/*
 * The little that a trend needs of a run, to be stored: {"ending", "status", "text", "is_window",
 * "lost_share", "processor", "figures"}. The figures are those of "repeats", without their values.
 * A window is a recording that was meant to last for its duration, and did.
 */
json_t *figures_digest(const struct profile *profile);

/* Such a figure for a time that has a value in each execution; null if none is known. */
json_t *time_figure_to_json(const struct profile *profile, const char *name,
			    enum value_source source, double *values);

/* The member of an array that has this "name", or NULL. */
const json_t *figures_find(const json_t *figures, const char *name);
