/* What a comparison adds for runs that count or simulate events. */
#pragma once

#include "core/query/compare/fairness.h"

/* Whether either run is of the counters analysis, and so has no functions to compare. */
bool pairing_lacks_samples(const struct pairing *pairing);

/* The measure that the request names, or else the one that suits these runs. */
const struct measure *measures_choose(const measure_list *measures, const struct pairing *pairing,
				      const char *name);

/* Adds the reason for which a simulated run and a measured one cannot be compared. */
void trial_check_simulation(struct trial *trial);

/* For a trial that is fair so far: adds the notes that counted and simulated events bring. */
void trial_note_counts(struct trial *trial, const measure_list *measures);

/* Sets "counter_metrics". */
void compare_counts_set(json_t *json, const struct trial *trial);
