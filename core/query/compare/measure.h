/* What a verdict can be about: the total of a metric's samples, a time or a counter. */
#pragma once

#include "core/query/compare/pairing.h"
#include "core/query/statistics.h"

#define ELAPSED_MEASURE "elapsed"

enum measure_kind {
	MEASURE_SAMPLES,
	MEASURE_ELAPSED,
	MEASURE_USER_TIME,
	MEASURE_SYSTEM_TIME,
	MEASURE_IDLE_TIME,
	MEASURE_COUNTER,
	MEASURE_MODEL /* see cost_model.h */
};

/* A measure in one run. Texts are borrowed from the profile. */
struct measurements {
	double sums[BATCH_LIMIT];
	size_t known;		  /* how many executions have a value */
	enum value_source source; /* the least trustworthy; unavailable unless all have a value */
	const char *unit;
	const char *note; /* may be NULL */
};

struct measure {
	enum measure_kind kind;
	const char *name;
	const char *label;
	struct measurements sides[SIDE_COUNT];
};

/* The pairing's metric, the three times, idle time if it weighs waits, then each counter of either
 * run. */
typedef VECTOR(struct measure) measure_list;

/* The caller frees the vector. */
measure_list measures_collect(const struct pairing *pairing);

struct measure measure_of_elapsed(const struct pairing *pairing);

/* Whether the name is one of those for elapsed time. In a region it means the region's time. */
bool measure_is_elapsed(const char *name);

/* The first of that name, or else the first of all. In a region, no name means its time. */
const struct measure *measures_find(const measure_list *measures, const char *name);

/* An error unless `name` is a time, or a counter of either run. It lists what there is. */
struct error *measure_check_name(const struct profile *const profiles[SIDE_COUNT],
				 const char *name);

/* The unit of the first run that has the measure. */
const char *measure_unit(const struct measure *measure);

/* Its value in each execution of a run, divided by the execution's part of `divisor`. */
json_t *measure_values_to_json(const struct measure *measure, const struct pairing *pairing,
			       enum side side, enum divisor divisor);

/* "87% fewer branch-misses", or "3.1 times as many instructions". The caller frees it. */
char *measure_count_change(const struct measure *measure, double baseline, double candidate);

/* Sets "name", "label", "unit", and the "source" and "note" of the less trustworthy run. */
void measure_set_names(json_t *json, const struct measure *measure);
