/* What a comparison adds for runs of the wait analysis. */
#pragma once

#include "core/query/compare/fairness.h"

/* Whether both runs have waits, and saw them in different ways, as root and a user do. */
bool runs_see_waits_differently(const struct pairing *pairing);

/* Adds the reasons for which a wait run and another cannot be compared. */
void trial_check_analyses(struct trial *trial);

/* For a trial that is fair so far: adds the reasons and the notes that waits bring. */
void trial_check_waits(struct trial *trial);

/* Sets "wait_reasons" and "idle". */
void compare_waits_set(json_t *json, const struct trial *trial);
