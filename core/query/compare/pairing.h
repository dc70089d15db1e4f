/* The first step of every comparison: both runs weighed, their functions matched, and a scale. */
#pragma once

#include "core/query/compare/matching.h"
#include "core/query/compare/wait_mix.h"

/* What a comparison divides costs by. Requests and results call it "scale". */
enum divisor {
	PER_EXECUTION,
	PER_TOTAL, /* shares, from 0 to 1 */
	PER_SECOND,
	PER_WORK,
	DIVISOR_COUNT
};

extern const char *const divisor_names[DIVISOR_COUNT];
extern const char *const side_names[SIDE_COUNT];

struct pairing_request {
	struct selection selection; /* only what selection_for_any_run() keeps applies */
	const char *scale;	    /* one of divisor_names; "execution" by default */
	double work[SIDE_COUNT];    /* units of work in one execution; by default the run's own */
	const char *work_units[SIDE_COUNT]; /* the same for what they count */
};

struct work {
	double count;	  /* for each execution; zero if it is not known */
	const char *unit; /* may be NULL */
};

struct pairing {
	/*
	 * Both are weighed by the metric asked for. If that is a time or a counter, which has no
	 * stacks, it is the baseline's first. A run that lacks the metric takes its own first.
	 */
	struct weighing runs[SIDE_COUNT];
	struct matching matching; /* its numbers are the `id`s of a comparison's results */
	/* For each number, the function that stands for it in a run, or NO_INDEX if it has none. */
	uint32_t *functions[SIDE_COUNT];
	double *execution_totals[SIDE_COUNT]; /* each weighing's total, for each execution */
	struct wait_mix *mixes[SIDE_COUNT];   /* NULL for a run that is not weighed by waits */
	bool is_metric_chosen;		      /* by the request */
	bool folds_inlined;
	struct work work[SIDE_COUNT];
	enum divisor divisor;
	double sums[SIDE_COUNT];    /* of the divisor over all executions; never zero */
	double factors[SIDE_COUNT]; /* one over those: from values of a weighing to the scale */
};

/* A metric that neither run has, or a scale that one cannot give, is ERROR_INVALID. */
struct error *pairing_init(struct pairing *pairing, const struct profile *baseline,
			   const struct profile *candidate, const struct pairing_request *request);
void pairing_deinit(struct pairing *pairing);
DEFINE_AUTO_DEINIT(pairing)

/* What a run's executions add up to under a divisor. Zero if the run cannot give it. */
double pairing_divisor_sum(const struct pairing *pairing, enum side side, enum divisor divisor);

/* One execution's part of that sum. */
double pairing_divisor(const struct pairing *pairing, enum side side, enum divisor divisor,
		       size_t execution);

/* The samples of the smaller run, for sides_run(). */
size_t pairing_size(const struct pairing *pairing);

/* Whether both runs can give the divisor. */
bool pairing_allows(const struct pairing *pairing, enum divisor divisor);

/* Whether both runs are weighed by the same metric. */
bool pairing_has_one_metric(const struct pairing *pairing);

static inline bool pairing_has_waits(const struct pairing *pairing)
{
	return pairing->mixes[BASELINE] && pairing->mixes[CANDIDATE];
}

/* What either run calls its work, or NULL. */
const char *pairing_work_unit(const struct pairing *pairing);

/* A weighing's value on the comparison's scale. It divides, so whole numbers stay whole. */
static inline double pairing_scaled(const struct pairing *pairing, enum side side, double value)
{
	return value / pairing->sums[side];
}

/* Whether a function of either run has this number. */
bool pairing_has(const struct pairing *pairing, uint64_t number);

/* The run that a function's names are taken from: the candidate, if it has the function. */
static inline enum side pairing_naming_side(const struct pairing *pairing, uint32_t number)
{
	return pairing->functions[CANDIDATE][number] == NO_INDEX ? BASELINE : CANDIDATE;
}

struct paired_names {
	uint32_t id;
	uint32_t line;
	const char *function;
	const char *signature; /* may be "" */
	const char *module;
	const char *file; /* may be NULL */
};

/* The texts are borrowed from a profile. */
struct paired_names pairing_names(const struct pairing *pairing, uint32_t number);

/* Sets "id", "function", "signature", "module", "file" and "line". */
void paired_names_set(json_t *json, struct paired_names names);

/* Reads a work count as people type it. NULL leaves *count alone. Errors name `field`. */
struct error *work_count_parse(const char *text, const char *field, double *count);
