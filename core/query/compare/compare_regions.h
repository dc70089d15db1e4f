/* What marked regions add to a comparison. */
#pragma once

#include "core/query/compare/fairness.h"

/* Adds the reasons and notes that the pairing's region gives, if it has one. */
void trial_check_region(struct trial *trial);

/* Sets "region", and "regions" with all of both runs' side by side. */
void compare_regions_set(json_t *json, const struct trial *trial);
