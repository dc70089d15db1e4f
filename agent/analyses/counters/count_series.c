#include "agent/analyses/counters/count_series.h"

#include <math.h>

#include "agent/analyses/counters/count_rows.h"

void count_series_init(struct count_series *series, const struct count_plan *plan)
{
	VECTOR_EACH(event, &plan->events)
		VECTOR_PUSH(&series->charts,
			    (struct count_chart){
				    {text_format("event.%s", event->name), event->named.unit}});
}

void count_series_deinit(struct count_series *series)
{
	VECTOR_EACH(chart, &series->charts)
		free((char *)chart->type.name);
	vector_deinit(&series->charts);
}

static void log_interval(struct count_chart *chart, struct places *places, size_t slot,
			 struct meter_log *log)
{
	struct count count = places_take_interval(places, slot);
	AUTO_FREE char *note = count_describe(places->plan, slot, count);
	uint32_t series = meter_log_series(log, &chart->type, NULL);
	bool is_known = count.source != SOURCE_UNAVAILABLE;

	/* One scaled interval makes the series an estimate. */
	if (!chart->has_readings || count.source == SOURCE_ESTIMATED)
		meter_log_mark(log, series, count.source, note);
	meter_log_add(log, series, llround(chart->sum + count.value) - llround(chart->sum));
	chart->sum += count.value;
	chart->has_readings |= is_known;
	/* The interval has passed all the same, and stays a gap. */
	if (!is_known)
		log->readings.count--;
}

void count_series_log(struct count_series *series, struct places *places, struct meter_log *log)
{
	for (size_t i = 0; i < series->charts.count; i++)
		log_interval(&series->charts.items[i], places, places->plan->events.items[i].slot,
			     log);
}
