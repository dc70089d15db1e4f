#include "core/query/series.h"

#include <math.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/query/filter.h"

enum {
	DEFAULT_BUCKETS = 200,
	BUCKET_LIMIT = 4000,
	/* Of one answer: a machine with hundreds of CPUs gets fewer buckets. */
	VALUE_LIMIT = 400000,
};

/* Where each series has got to, so that no time is counted twice. */
struct progress {
	uint32_t execution;
	int64_t time_ns;
};

/* Gives the part of the reading's interval that is new, or false if the reading does not count. */
static bool progress_take(struct progress *all, const struct series_reading *reading,
			  int64_t *interval_ns)
{
	struct progress *progress = &all[reading->series];

	if (reading->execution > progress->execution)
		*progress = (struct progress){reading->execution, 0};
	if (reading->execution < progress->execution || reading->time_ns < progress->time_ns ||
	    reading->interval_ns < 0)
		return false;

	int64_t room_ns = reading->time_ns - progress->time_ns;

	*interval_ns = reading->interval_ns < room_ns ? reading->interval_ns : room_ns;
	progress->time_ns = reading->time_ns;
	return true;
}

static void total_add(struct series_total *total, bool is_level, double value, double interval_ns)
{
	double height = is_level ? value : interval_ns > 0 ? value / interval_ns * NS_PER_S : 0;

	total->sum += is_level ? value * interval_ns : value;
	total->covered_ns += interval_ns;
	total->peak = total->readings++ ? fmax(total->peak, height) : height;
	total->last = value;
}

struct series_total *series_totals(const struct profile *profile, uint32_t execution)
{
	struct series_total *totals = NEW_ARRAY(struct series_total, profile->series.count);
	AUTO_FREE struct progress *progress = NEW_ARRAY(struct progress, profile->series.count);

	VECTOR_EACH(reading, &profile->readings) {
		int64_t interval_ns = 0;

		if ((execution == NO_INDEX || reading->execution == execution) &&
		    progress_take(progress, reading, &interval_ns))
			total_add(&totals[reading->series],
				  profile->series.items[reading->series].kind == SERIES_LEVEL,
				  (double)reading->value, (double)interval_ns);
	}
	return totals;
}

/* A level's mean over time, or an amount for each second that is covered. NAN without readings. */
static double series_mean(const struct series *series, const struct series_total *total)
{
	if (series->kind == SERIES_LEVEL && total->readings)
		return total->covered_ns > 0 ? total->sum / total->covered_ns : total->last;
	return total->covered_ns > 0 ? total->sum / total->covered_ns * NS_PER_S : NAN;
}

uint32_t series_find(const struct profile *profile, const char *name, const char *subject)
{
	for (uint32_t i = 0; i < profile->series.count; i++) {
		const struct series *series = &profile->series.items[i];

		if (text_equals(profile_string(profile, series->name), name) &&
		    text_equals(profile_string(profile, series->subject), subject ? subject : ""))
			return i;
	}
	return NO_INDEX;
}

double round_bucket_size(double value)
{
	double decade = 1;

	while (decade * 5 < value)
		decade *= 10;
	if (decade >= value)
		return decade;
	return decade * 2 >= value ? decade * 2 : decade * 5;
}

/* The chosen series over the chosen executions, which are laid end to end. */
struct chart {
	const struct profile *profile;
	uint32_t execution;
	uint32_t *rows; /* for each series; NO_INDEX if it is not chosen */
	size_t row_count;
	double *starts_ns; /* for each execution */
	double length_ns;
	double narrowest_ns;
	double bucket_ns;
	size_t bucket_count;
	struct series_cell *cells;
};

static void chart_deinit(struct chart *chart)
{
	free(chart->rows);
	free(chart->starts_ns);
	free(chart->cells);
}
DEFINE_AUTO_DEINIT(chart)

static bool is_named(const struct text_list *names, const char *name)
{
	for (size_t i = 0; i < names->count; i++) {
		const char *wanted = names->items[i];

		if (text_ends_with(wanted, ".") ? text_starts_with(name, wanted)
						: text_equals(name, wanted))
			return true;
	}
	return names->count == 0;
}

static void choose_rows(struct chart *chart, const char *text)
{
	const struct profile *profile = chart->profile;
	AUTO(text_list) struct text_list names = {0};

	selection_split(text ? text : "", &names);
	chart->rows = NEW_ARRAY(uint32_t, profile->series.count);
	for (size_t i = 0; i < profile->series.count; i++)
		chart->rows[i] =
			is_named(&names, profile_string(profile, profile->series.items[i].name))
				? (uint32_t)chart->row_count++
				: NO_INDEX;
}

static bool chart_shows(const struct chart *chart, uint32_t execution)
{
	return chart->execution == NO_INDEX || chart->execution == execution;
}

static void lay_out_executions(struct chart *chart)
{
	const struct profile *profile = chart->profile;
	AUTO_FREE double *lengths_ns = NEW_ARRAY(double, profile->executions.count);

	VECTOR_EACH(reading, &profile->readings)
		lengths_ns[reading->execution] =
			fmax(lengths_ns[reading->execution], (double)reading->time_ns);
	chart->starts_ns = NEW_ARRAY(double, profile->executions.count);
	for (uint32_t i = 0; i < profile->executions.count; i++) {
		chart->starts_ns[i] = chart->length_ns;
		if (chart_shows(chart, i))
			chart->length_ns += fmax(lengths_ns[i],
						 (double)profile->executions.items[i].elapsed_ns);
	}
}

/* Buckets that are much narrower than the readings would only repeat them. */
static void choose_buckets(struct chart *chart, const struct series_total *totals, size_t limit)
{
	double finest_ns = INFINITY;

	for (size_t i = 0; i < chart->profile->series.count; i++) {
		if (chart->rows[i] != NO_INDEX && totals[i].covered_ns > 0)
			finest_ns =
				fmin(finest_ns, totals[i].covered_ns / (double)totals[i].readings);
	}
	if (finest_ns == INFINITY)
		return;

	double most = fmax(1, fmin((double)limit, floor(VALUE_LIMIT / (double)chart->row_count)));

	finest_ns = fmax(finest_ns, chart->narrowest_ns);
	chart->bucket_ns = round_bucket_size(fmax(chart->length_ns / most, finest_ns * 0.6));
	/* A remainder under half a bucket would be jagged, so it joins the bucket before it. */
	chart->bucket_count = (size_t)fmax(1, round(chart->length_ns / chart->bucket_ns));
}

static size_t bucket_at(const struct chart *chart, double time_ns)
{
	return (size_t)fmax(0, fmin(time_ns / chart->bucket_ns, (double)chart->bucket_count - 1));
}

static void spread_reading(struct chart *chart, const struct series_reading *reading,
			   double interval_ns)
{
	bool is_level = chart->profile->series.items[reading->series].kind == SERIES_LEVEL;
	struct series_cell *cells =
		&chart->cells[chart->rows[reading->series] * chart->bucket_count];
	double to_ns = chart->starts_ns[reading->execution] + (double)reading->time_ns;
	double from_ns = to_ns - interval_ns;
	double height = (double)reading->value / (is_level ? 1 : interval_ns);
	size_t last = bucket_at(chart, to_ns);

	for (size_t i = bucket_at(chart, from_ns); i <= last; i++) {
		double end_ns = i == last ? to_ns : (double)(i + 1) * chart->bucket_ns;
		double part_ns = fmax(0, end_ns - fmax(from_ns, (double)i * chart->bucket_ns));

		cells[i].sum += height * part_ns;
		cells[i].covered_ns += part_ns;
	}
}

static void fill_buckets(struct chart *chart)
{
	const struct profile *profile = chart->profile;
	AUTO_FREE struct progress *progress = NEW_ARRAY(struct progress, profile->series.count);

	chart->cells = NEW_ARRAY(struct series_cell, chart->row_count * chart->bucket_count);
	VECTOR_EACH(reading, &profile->readings) {
		int64_t interval_ns = 0;

		if (chart->bucket_count && chart->rows[reading->series] != NO_INDEX &&
		    chart_shows(chart, reading->execution) &&
		    progress_take(progress, reading, &interval_ns) && interval_ns > 0)
			spread_reading(chart, reading, (double)interval_ns);
	}
}

struct series_buckets series_buckets_fill(const struct profile *profile, size_t limit,
					  double narrowest_ns)
{
	AUTO(chart) struct chart chart = {profile, NO_INDEX, .narrowest_ns = narrowest_ns};
	AUTO_FREE struct series_total *totals = series_totals(profile, NO_INDEX);

	choose_rows(&chart, NULL);
	lay_out_executions(&chart);
	choose_buckets(&chart, totals, limit);
	fill_buckets(&chart);
	return (struct series_buckets){chart.length_ns, chart.bucket_ns, chart.bucket_count,
				       TAKE(chart.cells)};
}

static json_t *rounded_json(double value)
{
	return json_quantity(fabs(value) < 1e4 ? round(value * 1e3) / 1e3 : round(value));
}

static json_t *row_to_json(const struct chart *chart, size_t index,
			   const struct series_total *total)
{
	const struct profile *profile = chart->profile;
	const struct series *series = &profile->series.items[index];
	bool is_level = series->kind == SERIES_LEVEL;
	json_t *values = json_array();
	json_t *json = json_object();

	for (size_t i = 0; i < chart->bucket_count; i++) {
		struct series_cell cell =
			chart->cells[chart->rows[index] * chart->bucket_count + i];
		double mean = cell.covered_ns > 0 ? cell.sum / cell.covered_ns : NAN;

		json_array_append_new(values, rounded_json(is_level ? mean : mean * NS_PER_S));
	}
	json_set_text(json, "name", profile_string(profile, series->name));
	json_set_text(json, "subject",
		      series->subject ? profile_string(profile, series->subject) : NULL);
	json_set_text(json, "unit", profile_string(profile, series->unit));
	json_set_text(json, "kind", is_level ? "level" : "amount");
	json_set_text(json, "source", value_source_names[series->source]);
	json_set_text(json, "note", series->note ? profile_string(profile, series->note) : NULL);
	json_set_quantity(json, "total", is_level || !total->readings ? NAN : total->sum);
	json_object_set_new(json, "mean", rounded_json(series_mean(series, total)));
	json_object_set_new(json, "peak", rounded_json(total->readings ? total->peak : NAN));
	json_set_quantity(json, "covered_ns", total->covered_ns);
	json_object_set_new(json, "values", values);
	return json;
}

static json_t *chart_to_json(const struct chart *chart, const struct series_total *totals)
{
	json_t *starts = json_array();
	json_t *rows = json_array();
	json_t *json = json_object();

	for (uint32_t i = 0; i < chart->profile->executions.count; i++) {
		if (chart_shows(chart, i))
			json_array_append_new(starts, json_quantity(chart->starts_ns[i]));
	}
	for (size_t i = 0; i < chart->profile->series.count; i++) {
		if (chart->rows[i] != NO_INDEX)
			json_array_append_new(rows, row_to_json(chart, i, &totals[i]));
	}
	json_set_quantity(json, "duration_ns", chart->length_ns);
	json_set_quantity(json, "bucket_ns", chart->bucket_count ? chart->bucket_ns : NAN);
	json_object_set_new(json, "execution_starts_ns", starts);
	json_object_set_new(json, "series", rows);
	return json;
}

struct error *query_series(const struct profile *profile, const struct series_request *request,
			   json_t **out)
{
	AUTO(filter) struct filter filter = {0};
	AUTO(chart) struct chart chart = {.profile = profile};

	if (request->buckets > BUCKET_LIMIT) {
		struct error *error = error_create(ERROR_INVALID, NULL, "%zu buckets are too many",
						   request->buckets);

		return error_with_field(
			error_with_remedy(error, "Ask for at most %d.", BUCKET_LIMIT), "buckets");
	}
	TRY(filter_init(&filter, profile, &(struct selection){.execution = request->execution}));
	chart.execution = filter.execution;

	AUTO_FREE struct series_total *totals = series_totals(profile, chart.execution);

	choose_rows(&chart, request->names);
	lay_out_executions(&chart);
	choose_buckets(&chart, totals, request->buckets ? request->buckets : DEFAULT_BUCKETS);
	fill_buckets(&chart);
	*out = chart_to_json(&chart, totals);
	return NULL;
}
