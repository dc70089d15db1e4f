/* Comparisons of sketches. */
#pragma once

#include "core/query/compare.h"
#include "tests/unit/sketch.h"

static inline json_t *compare_as(const struct profile *baseline, const struct profile *candidate,
				 struct compare_request request)
{
	json_t *comparison = NULL;

	assert_succeeds(query_compare(baseline, candidate, &request, &comparison));
	return comparison;
}

static inline json_t *compare(const struct profile *baseline, const struct profile *candidate)
{
	return compare_as(baseline, candidate, (struct compare_request){0});
}

static inline struct profile *run_of(const char *stack, unsigned samples)
{
	struct profile *profile = sketch_create();

	sketch_add(profile, stack, samples);
	return profile;
}

static inline void assert_comparison_as(const struct profile *baseline,
					const struct profile *candidate,
					struct compare_request request, const char *expected)
{
	AUTO_JSON json_t *comparison = compare_as(baseline, candidate, request);

	assert_json(comparison, "", expected);
}

static inline void assert_comparison(const struct profile *baseline,
				     const struct profile *candidate, const char *path,
				     const char *expected)
{
	AUTO_JSON json_t *comparison = compare(baseline, candidate);

	assert_json(comparison, path, expected);
}
