/* How the machine of a system run was set up. See docs/system.md. */
#pragma once

#include "core/profile/profile.h"

/* The fact, cut to its documented shape: every member is there, and null if it is not valid. */
json_t *configuration_to_json(const struct profile *profile);

/* That in words, as tables: [{"name", "title", "is_list", "labels", "rows"}]. */
json_t *configuration_to_tables(const json_t *configuration);

/* Appends what differs between two of them to a comparison's "differences". */
void configuration_add_differences(json_t *differences, const json_t *baseline,
				   const json_t *candidate);
