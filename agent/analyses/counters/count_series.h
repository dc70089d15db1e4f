/* Counts over time: the series "event.NAME". */
#pragma once

#include "agent/analyses/counters/places.h"
#include "agent/meter/meter_log.h"

struct count_chart {
	struct series_type type; /* its name is owned */
	double sum;		 /* of its readings, before they were rounded */
	bool has_readings;
};

/* One for each of the plan's events. It must outlive the log's use. */
struct count_series {
	VECTOR(struct count_chart) charts;
};

void count_series_init(struct count_series *series, const struct count_plan *plan);
void count_series_deinit(struct count_series *series);

/* Logs what the places, just read, have counted since the last call. */
void count_series_log(struct count_series *series, struct places *places, struct meter_log *log);
