/* Comparisons of sketches. */
#pragma once

#include "core/query/compare/compare.h"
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

static inline struct compare_request gate_at(double percent, const char *metric)
{
	return (struct compare_request){
		{{metric}}, .has_gate = true, .fail_above_percent = percent};
}

static inline void assert_unfair(const struct profile *baseline, const struct profile *candidate,
				 const char *reason)
{
	AUTO_JSON json_t *comparison = compare(baseline, candidate);

	assert_json(comparison, "",
		    "{'verdict': 'not-comparable', 'change': null, 'row_count': 1}");
	assert_int_equal(json_array_size(json_at(comparison, "reasons")), 1);
	assert_json_contains(comparison, "reasons.0", reason);
}

static inline struct profile *attached_run(unsigned samples, int64_t length_ms, enum ending ending)
{
	struct profile *profile = run_of("main", samples);

	sketch_set_fact(profile, "recording", "{'target': 'attach'}");
	profile->executions.items[0] =
		(struct execution){.elapsed_ns = length_ms * 1000000, .ending = ending};
	return profile;
}
