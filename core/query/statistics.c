#include "core/query/statistics.h"

#include <math.h>

/* Past this many degrees of freedom, Student's distribution is taken to be the normal one. */
#define NORMAL_FREEDOM 1000

/* How much executions are suspected to vary, as a share, even if a few happen to agree. */
#define SUSPECTED_SPREAD 0.15

/* Smaller risks than this are not told apart. */
#define LEAST_RISK 1e-9

enum {
	ITERATION_LIMIT = 200
};

struct batches batches_of(const struct profile *profile)
{
	size_t executions = profile->executions.count ? profile->executions.count : 1;

	return (struct batches){executions, executions < BATCH_LIMIT ? executions : BATCH_LIMIT};
}

/* The ratio estimator, which is the plain mean where all divisors are equal. */
struct estimate estimate_of(const double *sums, const struct batches *batches)
{
	struct estimate estimate = {0, NAN, batches->count, batches->executions};
	double count = (double)batches->count;
	double squares = 0;

	for (size_t i = 0; i < batches->count; i++)
		estimate.value += sums[i];
	estimate.value /= batches->divisor_sum;
	for (size_t i = 0; i < batches->count; i++) {
		double residual =
			(sums[i] - estimate.value * batches->divisors[i]) / batches->divisor_sum;

		squares += residual * residual;
	}
	if (batches->count > 1)
		estimate.variance = squares * count / (count - 1);
	return estimate;
}

/* Unlike lgamma(), this sets no global. */
static double log_beta(double a, double b)
{
	int sign = 0;

	return lgamma_r(a, &sign) + lgamma_r(b, &sign) - lgamma_r(a + b, &sign);
}

/* The regularised incomplete beta function as a hypergeometric series, for x well below 1. */
static double incomplete_beta(double x, double a, double b)
{
	double term = 1;
	double sum = 1;

	for (int i = 0; i < ITERATION_LIMIT && term > 1e-13 * sum; i++) {
		term *= x * (a + b + i) / (a + 1 + i);
		sum += term;
	}
	return exp(a * log(x) + b * log1p(-x) - log_beta(a, b)) * sum / a;
}

/* The chance of a size above `t`, either way. */
static double student_tail(double t, double freedom)
{
	if (freedom > NORMAL_FREEDOM)
		return erfc(t / M_SQRT2);

	double x = freedom / (freedom + t * t);

	return x < 0.85 ? incomplete_beta(x, freedom / 2, 0.5)
			: 1 - incomplete_beta(1 - x, 0.5, freedom / 2);
}

static double student_density(double t, double freedom)
{
	if (freedom > NORMAL_FREEDOM)
		return exp(-t * t / 2) / sqrt(2 * M_PI);
	return exp(-(freedom + 1) / 2 * log1p(t * t / freedom) - log_beta(freedom / 2, 0.5)) /
	       sqrt(freedom);
}

/* Newton's method on the logarithms of size and tail, where the curve is nearly straight. */
double student_quantile(double risk, double freedom)
{
	double t = sqrt(-2 * log(risk));

	for (int i = 0; i < ITERATION_LIMIT; i++) {
		double tail = student_tail(t, freedom);
		double step = log(tail / risk) * tail / (2 * t * student_density(t, freedom));

		t *= exp(step);
		if (fabs(step) < 1e-4)
			break;
	}
	return t;
}

/* The variance of a difference as repeats show it, and how well they show it. */
struct spread {
	double variance;
	double freedom;
	double suspected; /* what SUSPECTED_SPREAD would give */
};

static double suspected_variance(const struct estimate *estimate)
{
	return pow(SUSPECTED_SPREAD * estimate->value, 2) / (double)estimate->batches;
}

/* A single execution is taken to vary as those of the other run do. */
static struct spread borrowed_spread(const struct estimate *repeated)
{
	return (struct spread){repeated->variance * (double)(1 + repeated->executions),
			       (double)repeated->batches - 1,
			       suspected_variance(repeated) * (double)(1 + repeated->batches)};
}

/* The variance of a difference if executions vary alike in both runs. */
static double pooled_variance(const struct estimate sides[SIDE_COUNT])
{
	double squares = 0;
	double freedom = 0;
	double reach = 0;

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		double executions = (double)sides[side].executions;

		squares += (double)(sides[side].batches - 1) * sides[side].variance * executions;
		freedom += (double)(sides[side].batches - 1);
		reach += 1 / executions;
	}
	return squares / freedom * reach;
}

static struct spread welch_spread(const struct estimate sides[SIDE_COUNT])
{
	struct spread spread = {0};
	double doubt = 0;

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		spread.variance += sides[side].variance;
		spread.suspected += suspected_variance(&sides[side]);
		doubt += pow(sides[side].variance, 2) / (double)(sides[side].batches - 1);
	}
	spread.freedom = doubt > 0
				 ? pow(spread.variance, 2) / doubt
				 : (double)(sides[BASELINE].batches + sides[CANDIDATE].batches - 2);
	/* Two executions that happen to agree must not outweigh many in the other run that do not.
	 */
	spread.variance = fmax(spread.variance, pooled_variance(sides));
	/* With two repeats each, Welch's estimate of the freedom is itself mostly noise. */
	spread.freedom = fmax(spread.freedom, 2);
	return spread;
}

static struct spread spread_of(const struct estimate sides[SIDE_COUNT])
{
	if (sides[BASELINE].batches > 1 && sides[CANDIDATE].batches > 1)
		return welch_spread(sides);
	if (sides[BASELINE].batches > 1 || sides[CANDIDATE].batches > 1)
		return borrowed_spread(&sides[sides[BASELINE].batches > 1 ? BASELINE : CANDIDATE]);
	return (struct spread){0, INFINITY, 0};
}

double contrast_margin(const struct contrast *contrast)
{
	struct spread spread = spread_of(contrast->sides);
	double least = contrast->least_variance;
	double variance = fmax(spread.variance, least);
	/* Sampling's part of the variance is known without repeats, which adds to the freedom. */
	double known = least > 0 ? least / fmax(variance, least + spread.suspected) : 0;
	double freedom = known < 1 ? spread.freedom / (1 - known) : INFINITY;
	double margin =
		student_quantile(fmax(contrast->risk, LEAST_RISK), freedom) * sqrt(variance);

	return fmax(margin, contrast->least_margin) + contrast->bias;
}

bool contrast_is_significant(const struct contrast *contrast)
{
	double size = fabs(contrast_difference(contrast));

	/* No margin is narrower than two standard deviations. */
	return size > 2 * sqrt(contrast->least_variance) && size > contrast_margin(contrast);
}

bool contrast_exceeds_sampling(const struct contrast *contrast)
{
	double deviations = fabs(contrast_difference(contrast)) / sqrt(contrast->least_variance);

	return student_tail(deviations, INFINITY) < fmax(contrast->risk, LEAST_RISK);
}
