/*
 * What two simulated runs are judged by, unless a count is named. Instructions alone would call a
 * tiled loop slower than the one that misses the cache at every step.
 */
#pragma once

#include "core/query/compare/measure.h"

#define MODEL_MEASURE "modelled-cycles"

struct model_term {
	const char *event;
	double cycles;
};

/* Ends in a NULL event. */
extern const struct model_term model_terms[];

/* What one of the event costs; zero if the model leaves it out. */
double model_cycles_of(const char *event);

/* Whether the event is a hundredth of the modelled cycles of either run. */
bool measure_matters_in_model(const struct measure *measure, const struct model_term *term,
			      const struct measure *model);
