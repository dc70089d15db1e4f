/* Confidence intervals for the difference of two costs. docs/comparing.md gives the reasons. */
#pragma once

#include "core/query/compare/matching.h"

/* Of every interval. At 95%, one pair of equal programs in twenty would be called different. */
#define CONFIDENCE 0.97

enum {
	BATCH_LIMIT = 10
};

/*
 * A run's executions in consecutive groups: one each, unless there are many. Neighbours share the
 * machine's mood, so a thousand executions are not a thousand independent trials.
 */
struct batches {
	size_t executions;
	size_t count;
	double divisors[BATCH_LIMIT]; /* what each batch's cost is divided by */
	double divisor_sum;
};

/* At least one execution is assumed. The divisors are left at zero. */
struct batches batches_of(const struct profile *profile);

static inline size_t batch_of(const struct batches *batches, size_t execution)
{
	return execution * batches->count / batches->executions;
}

/* A cost of one run, divided by its executions, seconds or work. */
struct estimate {
	double value;
	double variance; /* of `value`, from how batches differ; NAN if there is only one */
	size_t batches;
	size_t executions;
};

/* `sums` has a cost for each batch. */
struct estimate estimate_of(const double *sums, const struct batches *batches);

/* Two costs, and what is known of their difference besides how executions vary. */
struct contrast {
	struct estimate sides[SIDE_COUNT];
	double least_variance; /* what sampling alone would give */
	double least_margin;
	double bias; /* a known error, which is added to the margin */
	double risk; /* the chance that the interval may have of missing the truth */
};

static inline double contrast_difference(const struct contrast *contrast)
{
	return contrast->sides[CANDIDATE].value - contrast->sides[BASELINE].value;
}

/* Half the width of the difference's interval. */
double contrast_margin(const struct contrast *contrast);

/* Whether that interval leaves out zero. Quick where it plainly does not. */
bool contrast_is_significant(const struct contrast *contrast);

/* The same by sampling error alone, however executions vary. */
bool contrast_exceeds_sampling(const struct contrast *contrast);

/* The size that Student's t exceeds, either way, with chance `risk`. `freedom` may be INFINITY. */
double student_quantile(double risk, double freedom);
