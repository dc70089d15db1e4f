/* The metrics of a run, ready to be worked out. */
#pragma once

#include "core/metrics/formula.h"

/* The texts are borrowed from the set. Only `meaning` and `better` may be NULL. */
struct derived_metric {
	const char *name;
	const char *category;
	const char *label;
	const char
		*unit; /* share (0 to 1), ratio, count, ns, bytes, or words to follow the number */
	const char *formula_text;
	const char *meaning;
	const char *better; /* "lower" or "higher" */
	double high;	    /* from where on it deserves a look, or NAN */
	struct formula formula;
};

struct metric_set {
	json_t *fact; /* as definitions.h describes it, but from a file: any member may be amiss */
	VECTOR(struct derived_metric) metrics;
	bool is_assumed; /* the run has no fact, so these are all of the generic set */
};

/* Each fills a zeroed set, and leaves out whatever is malformed or past the limits. */
void metric_set_of_fact(struct metric_set *set, json_t *fact);
void metric_set_of_profile(struct metric_set *set, const struct profile *profile);

void metric_set_deinit(struct metric_set *set);
DEFINE_AUTO_DEINIT(metric_set)

/* These give NULL for a name that the set lacks. `list` is "events" or "categories". */
const struct derived_metric *metric_set_find(const struct metric_set *set, const char *name);
const json_t *metric_set_entry(const struct metric_set *set, const char *list, const char *name);

/* Sets "name", "category", "label", "unit", "formula", "meaning", "better" and "high". */
void derived_metric_describe(json_t *json, const struct derived_metric *metric);

/* A value in a metric's unit, as people read it. The caller frees it. */
char *derived_metric_format(double value, const char *unit);
