#include "core/query/compare/measure.h"

#include "core/base/buffer.h"
#include "core/base/memory.h"
#include "core/metrics/counts.h"
#include "core/metrics/metric_set.h"
#include "core/query/compare/cost_model.h"
#include "core/query/compare/region_measures.h"
#include "core/query/units.h"

static const struct measure times[] = {
	{MEASURE_ELAPSED, ELAPSED_MEASURE, "elapsed time"},
	{MEASURE_USER_TIME, "user-time", "user time"},
	{MEASURE_SYSTEM_TIME, "system-time", "system time"},
};

/* Also perf's names, and the spellings that people try first. */
static const char *usual_name(const char *name)
{
	static const char *const aliases[][2] = {
		{"elapsed-time", ELAPSED_MEASURE},  {"wall-time", ELAPSED_MEASURE},
		{"duration_time", ELAPSED_MEASURE}, {"user", "user-time"},
		{"user_time", "user-time"},	    {"system", "system-time"},
		{"system_time", "system-time"},
	};

	for (size_t i = 0; i < ARRAY_LENGTH(aliases); i++) {
		if (text_equals(name, aliases[i][0]))
			return aliases[i][1];
	}
	return name;
}

bool measure_is_elapsed(const char *name)
{
	return text_equals(usual_name(name), ELAPSED_MEASURE);
}

/* Negative if it is not known. */
static int64_t time_of(const struct execution *execution, enum measure_kind kind)
{
	if (kind == MEASURE_ELAPSED)
		return execution->elapsed_ns;
	return kind == MEASURE_USER_TIME ? execution->user_ns : execution->system_ns;
}

static struct measurements sampled_series(const struct weighing *run,
					  const double *execution_totals)
{
	struct batches batches = batches_of(run->profile);
	struct measurements series = {
		.known = batches.executions, .source = run->scale.source, .unit = run->scale.unit};

	for (size_t i = 0; i < batches.executions; i++)
		series.sums[batch_of(&batches, i)] += execution_totals[i];
	return series;
}

static struct measurements time_series(const struct profile *profile, enum measure_kind kind)
{
	struct batches batches = batches_of(profile);
	struct measurements series = {.unit = "ns"};

	if (profile_is_simulated(profile))
		return (struct measurements){
			.unit = "ns", .note = "A simulation's time says nothing of the program's"};
	for (size_t i = 0; i < profile->executions.count; i++) {
		int64_t time_ns = time_of(&profile->executions.items[i], kind);

		series.sums[batch_of(&batches, i)] += (double)time_ns;
		series.known += time_ns >= 0;
	}
	return series;
}

static void add_counter(struct measurements *series, const struct profile *profile,
			const struct counter *counter)
{
	struct batches batches = batches_of(profile);

	series->sums[batch_of(&batches, counter->execution)] += (double)counter->value;
	series->unit = profile_string(profile, counter->unit);
	if (series->known++ == 0 || counter->source > series->source) {
		series->source = counter->source;
		series->note = counter->note ? profile_string(profile, counter->note) : NULL;
	}
}

/* What one of a counter adds to a measure. */
static double weight_in(const struct measure *measure, const struct profile *profile,
			const struct counter *counter)
{
	const char *name = profile_string(profile, counter->name);

	if (measure->kind == MEASURE_MODEL)
		return counter->source == SOURCE_SIMULATED ? model_cycles_of(name) : 0;
	return text_equals(name, measure->name);
}

static struct measurements model_series(const struct measure *model, const struct profile *profile)
{
	struct batches batches = batches_of(profile);
	struct measurements series = {.source = SOURCE_SIMULATED, .unit = "count"};

	VECTOR_EACH(counter, &profile->counters) {
		series.sums[batch_of(&batches, counter->execution)] +=
			weight_in(model, profile, counter) * (double)counter->value;
		series.known += counter->source == SOURCE_SIMULATED &&
				text_equals(profile_string(profile, counter->name), "instructions");
	}
	return series;
}

static void add_counters(measure_list *measures, const struct pairing *pairing)
{
	struct string_pool names = {0};
	AUTO(map) struct map places = {0};

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		const struct profile *profile = pairing->runs[side].profile;

		VECTOR_EACH(counter, &profile->counters) {
			const char *name = profile_string(profile, counter->name);
			uint32_t key = string_pool_intern(&names, name);
			uint32_t place = map_get(&places, key);

			if (place == NO_INDEX) {
				place = (uint32_t)VECTOR_PUSH(
					measures, (struct measure){MEASURE_COUNTER, name, name});
				map_put(&places, key, place);
			}
			add_counter(&measures->items[place].sides[side], profile, counter);
		}
	}
	string_pool_deinit(&names);
}

static const char *label_of_metric(const char *name)
{
	if (text_equals(name, WAIT_TIME_METRIC))
		return "wait time";
	if (text_equals(name, WALL_TIME_METRIC))
		return "wall time";
	return text_equals(name, CPU_TIME_METRIC) ? "CPU time" : name;
}

struct measure measure_of_elapsed(const struct pairing *pairing)
{
	if (pairing_has_region(pairing))
		return region_measure_of(pairing, REGION_TIME_NAME);

	struct measure measure = times[0];

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		const struct profile *profile = pairing->runs[side].profile;

		measure.sides[side] = time_series(profile, MEASURE_ELAPSED);
		if (measure.sides[side].known < batches_of(profile).executions)
			measure.sides[side].source = SOURCE_UNAVAILABLE;
	}
	return measure;
}

measure_list measures_collect(const struct pairing *pairing)
{
	const char *name = pairing->runs[BASELINE].scale.name;
	const char *label = label_of_metric(name);
	measure_list measures = {0};

	VECTOR_PUSH(&measures, (struct measure){MEASURE_SAMPLES, name, label});
	if (pairing_has_region(pairing))
		region_measures_add(&measures, pairing);
	for (size_t i = 0; i < ARRAY_LENGTH(times) && !pairing_has_region(pairing); i++)
		VECTOR_PUSH(&measures, times[i]);
	if (pairing_has_waits(pairing))
		VECTOR_PUSH(&measures,
			    (struct measure){MEASURE_IDLE_TIME, IDLE_TIME_NAME, "idle time"});
	if (profile_is_simulated(pairing->runs[BASELINE].profile))
		VECTOR_PUSH(&measures,
			    (struct measure){MEASURE_MODEL, MODEL_MEASURE, "modelled cycles"});
	if (!pairing_has_region(pairing))
		add_counters(&measures, pairing);

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		const struct weighing *run = &pairing->runs[side];

		VECTOR_EACH(measure, &measures) {
			struct measurements *series = &measure->sides[side];

			if (measure->kind == MEASURE_SAMPLES)
				*series = sampled_series(run, pairing->execution_totals[side]);
			else if (measure->kind == MEASURE_IDLE_TIME && pairing->mixes[side])
				*series = sampled_series(run, pairing->mixes[side]->idle_ns);
			else if (measure->kind == MEASURE_MODEL)
				*series = model_series(measure, run->profile);
			else if (measure->kind != MEASURE_COUNTER && !run->filter.region)
				*series = time_series(run->profile, measure->kind);
			if (series->known < batches_of(run->profile).executions)
				series->source = SOURCE_UNAVAILABLE;
		}
	}
	return measures;
}

const struct measure *measures_find(const measure_list *measures, const char *name)
{
	bool means_time = !name || !*name || measure_is_elapsed(name);
	const char *const spellings[] = {name, usual_name(name),
					 means_time ? REGION_TIME_NAME : NULL};

	for (size_t i = 0; i < ARRAY_LENGTH(spellings); i++) {
		VECTOR_EACH(measure, measures) {
			if (text_equals(measure->name, spellings[i]))
				return measure;
		}
	}
	return &measures->items[0];
}

static bool has_counter(const struct profile *profile, const char *name)
{
	VECTOR_EACH(counter, &profile->counters) {
		if (text_equals(profile_string(profile, counter->name), name))
			return true;
	}
	return false;
}

/* A ratio can fall while the misses rise, so no verdict rests on one. */
static struct error *check_not_derived(const struct profile *profile, const char *name)
{
	AUTO(metric_set) struct metric_set set = {0};

	metric_set_of_profile(&set, profile);

	const struct derived_metric *metric = set.is_assumed ? NULL : metric_set_find(&set, name);

	if (!metric)
		return NULL;
	return error_with_field(
		error_with_remedy(
			error_create(ERROR_INVALID, NULL,
				     "A verdict rests on a count or a time, but %s is %s", name,
				     metric->formula_text),
			"Choose one of its events, such as %s. The comparison lists %s too.",
			metric->formula.events.items[0], name),
		"metric");
}

struct error *measure_check_name(const struct profile *const profiles[SIDE_COUNT], const char *name)
{
	const struct profile *profile = profiles[BASELINE];
	AUTO(buffer) struct buffer choices = {0};

	if (has_counter(profile, name) || has_counter(profiles[CANDIDATE], name))
		return NULL;
	if (text_equals(name, MODEL_MEASURE) && profile_is_simulated(profile))
		return NULL;
	TRY(check_not_derived(profile, name));
	if (text_equals(name, IDLE_TIME_NAME) && profile_wait_metric(profile) == 0 &&
	    profile_wait_metric(profiles[CANDIDATE]) == 0)
		return NULL;
	VECTOR_EACH(metric, &profile->metrics)
		buffer_format(&choices, "%s, ", profile_string(profile, metric->name));
	for (size_t i = 0; i < ARRAY_LENGTH(times); i++) {
		if (text_equals(usual_name(name), times[i].name))
			return NULL;
		buffer_format(&choices, "%s%s", i ? ", " : "", times[i].name);
	}
	VECTOR_EACH(counter, &profile->counters) {
		if (counter->execution == 0 && counter->source != SOURCE_UNAVAILABLE &&
		    metric_find(profile, profile_string(profile, counter->name)) == NO_INDEX)
			buffer_format(&choices, ", %s", profile_string(profile, counter->name));
	}

	struct error *error =
		error_create(ERROR_INVALID, NULL, "The runs have no metric \"%s\"", name);

	return error_with_field(error_with_remedy(error, "Choose one of: %s.", choices.bytes),
				"metric");
}

const char *measure_unit(const struct measure *measure)
{
	const char *unit = measure->sides[BASELINE].unit;

	return unit ? unit : measure->sides[CANDIDATE].unit;
}

static void add_counter_values(const struct profile *profile, const struct measure *measure,
			       double *values)
{
	VECTOR_EACH(counter, &profile->counters)
		values[counter->execution] +=
			weight_in(measure, profile, counter) * (double)counter->value;
}

json_t *measure_values_to_json(const struct measure *measure, const struct pairing *pairing,
			       enum side side, enum divisor divisor)
{
	const struct profile *profile = pairing->runs[side].profile;
	AUTO_FREE double *values = NEW_ARRAY(double, profile->executions.count);
	json_t *array = json_array();

	if (measure->sides[side].source == SOURCE_UNAVAILABLE)
		return array;
	if (pairing_has_region(pairing))
		region_measure_side(&pairing->runs[side].filter, measure->name, values);
	else
		add_counter_values(profile, measure, values);
	for (size_t i = 0; i < profile->executions.count; i++) {
		if (measure->kind == MEASURE_SAMPLES)
			values[i] = pairing->execution_totals[side][i];
		else if (measure->kind == MEASURE_IDLE_TIME)
			values[i] = pairing->mixes[side]->idle_ns[i];
		else if (measure->kind < MEASURE_COUNTER && !pairing_has_region(pairing))
			values[i] = (double)time_of(&profile->executions.items[i], measure->kind);
		json_array_append_new(
			array,
			json_quantity(values[i] / pairing_divisor(pairing, side, divisor, i)));
	}
	return array;
}

char *measure_count_change(const struct measure *measure, double baseline, double candidate)
{
	const char *direction = candidate < baseline ? "fewer" : "more";

	if (baseline <= 0)
		return text_format("%s %s", direction, measure->label);
	if (candidate >= 2 * baseline)
		return text_format("%.1f times as many %s", candidate / baseline, measure->label);

	/* Only none at all is 100% fewer. */
	double share = fabs(candidate - baseline) / baseline;
	AUTO_FREE char *percent = candidate > 0 && candidate < 0.01 * baseline
					  ? text_copy("over 99%")
					  : units_format_share(share);

	return text_format("%s %s %s", percent, direction, measure->label);
}

void measure_set_names(json_t *json, const struct measure *measure)
{
	const struct measurements *sides = measure->sides;
	const struct measurements *weaker =
		&sides[sides[CANDIDATE].source > sides[BASELINE].source];

	json_set_text(json, "name", measure->name);
	json_set_text(json, "label", measure->label);
	json_set_text(json, "unit", measure_unit(measure));
	json_set_text(json, "source", value_source_names[weaker->source]);
	json_set_text(json, "note", weaker->note);
}
