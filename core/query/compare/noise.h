/* How far apart two runs of equal cost may read: the sources of error, for totals and functions. */
#pragma once

#include "core/query/compare/measure.h"

/* What all the costs of a pairing have in common, under one divisor. */
struct noise_model {
	const struct pairing *pairing;
	enum divisor divisor;
	struct batches batches[SIDE_COUNT];
	double steps[SIDE_COUNT];  /* what one sample adds to a cost, on average */
	bool has_sums[SIDE_COUNT]; /* its rows stand for many samples, each of one such step */
	double dispersion; /* how much unequal weights add to sampling's variance: 1 or more */
	double lost_share; /* lost samples against kept ones, in the run that lost more */
	double length_gap; /* of two windows, per execution: how much longer one is, as a share */
};

/* Whether a run covers a stretch of time, and not a piece of work from start to end. */
bool run_is_window(const struct profile *profile);

/* The mean elapsed time of its executions. */
double run_length_ns(const struct profile *profile);

/* Both runs must be able to give the divisor. */
struct noise_model noise_model_of(const struct pairing *pairing, enum divisor divisor);

/* As shares: how far two recordings drift apart, and how much one is assumed to vary. */
double noise_least_drift(enum value_source source);
double noise_assumed_deviation(enum value_source source);

/* "repeats", "one-side", "sampling" or "assumed". */
const char *noise_source(const struct noise_model *model, const struct measure *measure);

/* A value is NAN in a run that lacks the measure. */
struct contrast noise_contrast_measure(const struct noise_model *model,
				       const struct measure *measure);

/* A function's self or total in one run. */
struct sampled_cost {
	struct estimate estimate;
	size_t samples;
	wait_spread spread; /* if the runs are weighed by waits; not divided */
};

/* Functions share the risk by their cost, so that more of them do not bring more false alarms. */
struct contrast noise_contrast_function(const struct noise_model *model,
					const struct sampled_cost costs[SIDE_COUNT]);

/* The same for a reason, or for time on a CPU. Both runs must be weighed by waits. */
struct contrast noise_contrast_part(const struct noise_model *model, size_t part);
