/* What the parts of the counters query share: the metrics and events to give, and their sums. */
#pragma once

#include "core/metrics/counts.h"
#include "core/metrics/metric_set.h"

struct count_sheet {
	const struct profile *profile;
	uint32_t execution; /* or NO_INDEX */
	const char *region; /* or NULL */
	struct metric_set set;
	struct string_pool events; /* in the order of the answer */
	struct counts whole;
	struct counts_list executions; /* empty unless the whole adds up several */
	double *seconds;	       /* for each execution; NAN where it is not known */
	double whole_seconds;
};

/* Borrows the region. A set that the run did not choose keeps only the metrics that it can give. */
void count_sheet_init(struct count_sheet *sheet, const struct profile *profile, uint32_t execution,
		      const char *region);
void count_sheet_deinit(struct count_sheet *sheet);
DEFINE_AUTO_DEINIT(count_sheet)

/* A metric of the whole. `used` is as for counts_evaluate(). */
struct outcome count_sheet_metric(const struct count_sheet *sheet,
				  const struct derived_metric *metric, struct outcome *used);

/* The value in some part of the run, or NAN. */
double counts_event_value(const struct counts *counts, const char *event);

/* Sets "metrics" and "events": objects with the values of a part of the run, by name. */
void count_sheet_set_values(json_t *json, const struct count_sheet *sheet,
			    const struct counts *counts, double seconds);

/* Sets "thread_count" and "threads". */
void count_sheet_set_threads(json_t *json, const struct count_sheet *sheet, size_t limit);

/* An answer's "over_time". */
struct error *count_sheet_over_time(const struct count_sheet *sheet, const char *execution,
				    size_t buckets, json_t **out);
