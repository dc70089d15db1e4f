#include "core/query/figures.h"

#include "core/base/map.h"
#include "core/base/memory.h"
#include "core/query/executions.h"
#include "core/query/statistics.h"
#include "core/query/system/system.h"
#include "core/query/weighing.h"

/* A file from elsewhere may have any number of each, and a figure has a value for each execution.
 */
enum {
	METRIC_LIMIT = 64,
	COUNTER_LIMIT = 64
};

struct figure {
	const char *kind;
	const char *name;
	const char *unit;
	enum value_source source;
	double *values; /* for each execution; NAN where it is not known */
	double step;	/* what one sample weighs, on average; zero unless it is sampled */
};

struct figure_list {
	const struct profile *profile;
	const struct wait_index *waits;
	VECTOR(struct figure) figures;
};

static void figure_list_deinit(struct figure_list *list)
{
	VECTOR_EACH(figure, &list->figures)
		free(figure->values);
	vector_deinit(&list->figures);
}
DEFINE_AUTO_DEINIT(figure_list)

static double *add_figure(struct figure_list *list, struct figure figure, double initial)
{
	size_t count = list->profile->executions.count;

	figure.values = NEW_ARRAY(double, count);
	for (size_t i = 0; i < count; i++)
		figure.values[i] = initial;
	VECTOR_PUSH(&list->figures, figure);
	return figure.values;
}

/* Waits are measured and not sampled, so they have no step. Idle ones are left out. */
static void add_metric(struct figure_list *list, uint32_t metric)
{
	const struct profile *profile = list->profile;
	struct scale scale = scale_of_metric(profile, metric);
	double *values = add_figure(
		list, (struct figure){"metric", scale.name, scale.unit, scale.source}, 0);
	double weight = 0;
	size_t count = 0;

	VECTOR_EACH(sample, &profile->samples) {
		if (!scale_takes(&scale, sample) ||
		    (scale.has_waits && list->waits->is_idle[sample - profile->samples.items]))
			continue;
		values[sample->execution] += scale_value(&scale, sample);
		if (scale.has_waits && sample->metric == scale.base)
			continue;
		weight += fabs(scale_value(&scale, sample));
		count++;
	}
	VECTOR_LAST(&list->figures).step = count ? weight / (double)count : 0;
}

static void add_idle_time(struct figure_list *list)
{
	const struct profile *profile = list->profile;
	double *values = add_figure(list, (struct figure){"time", IDLE_TIME_NAME, "ns"}, 0);

	VECTOR_EACH(sample, &profile->samples) {
		if (list->waits->is_idle[sample - profile->samples.items])
			values[sample->execution] += (double)sample->weight;
	}
}

static void add_times(struct figure_list *list)
{
	double *elapsed = add_figure(list, (struct figure){"time", "elapsed", "ns"}, NAN);
	double *user = add_figure(list, (struct figure){"time", "user-time", "ns"}, NAN);
	double *system = add_figure(list, (struct figure){"time", "system-time", "ns"}, NAN);

	VECTOR_EACH(execution, &list->profile->executions) {
		*elapsed++ = time_if_known(execution->elapsed_ns);
		*user++ = time_if_known(execution->user_ns);
		*system++ = time_if_known(execution->system_ns);
	}
}

/* As in a comparison, a counter's name means the metric where there are both. */
static void add_counters(struct figure_list *list)
{
	const struct profile *profile = list->profile;
	AUTO(map) struct map places = {0};

	VECTOR_EACH(counter, &profile->counters) {
		const char *name = profile_string(profile, counter->name);

		if (counter->source == SOURCE_UNAVAILABLE || metric_find(profile, name) != NO_INDEX)
			continue;
		if (map_get(&places, counter->name) == NO_INDEX) {
			if (places.count == COUNTER_LIMIT)
				continue;
			map_put(&places, counter->name, (uint32_t)list->figures.count);
			add_figure(list,
				   (struct figure){"counter", name,
						   profile_string(profile, counter->unit)},
				   NAN);
		}

		struct figure *figure = &list->figures.items[map_get(&places, counter->name)];

		figure->values[counter->execution] = (double)counter->value;
		if (counter->source > figure->source)
			figure->source = counter->source;
	}
}

/*
 * Half the width of the mean's confidence interval, by the rules of a comparison. Executions that
 * happen to have equally many samples still differ by up to one, so the width is never zero.
 */
static double mean_noise(const double *values, size_t count, double step)
{
	struct batches batches = {
		count, count < BATCH_LIMIT ? count : BATCH_LIMIT, {0}, (double)count};
	double sums[BATCH_LIMIT] = {0};

	if (count < 2)
		return NAN;
	for (size_t i = 0; i < count; i++) {
		sums[batch_of(&batches, i)] += values[i];
		batches.divisors[batch_of(&batches, i)]++;
	}

	double variance = estimate_of(sums, &batches).variance;
	/* An error that is even over one step has this variance. */
	double least_variance = step * step / 12 / (double)count;

	return sqrt(fmax(variance, least_variance)) *
	       student_quantile(1 - CONFIDENCE, (double)batches.count - 1);
}

static void set_spread(json_t *json, const double *values, size_t count, double step)
{
	double sum = 0;
	double squares = 0;
	double minimum = values[0];
	double maximum = values[0];

	for (size_t i = 0; i < count; i++) {
		sum += values[i];
		minimum = fmin(minimum, values[i]);
		maximum = fmax(maximum, values[i]);
	}
	for (size_t i = 0; i < count; i++)
		squares += pow(values[i] - sum / (double)count, 2);
	json_set_integer(json, "count", (int64_t)count);
	json_set_quantity(json, "mean", sum / (double)count);
	json_set_quantity(json, "deviation", count > 1 ? sqrt(squares / (double)(count - 1)) : NAN);
	json_set_quantity(json, "noise", mean_noise(values, count, step));
	json_set_quantity(json, "minimum", minimum);
	json_set_quantity(json, "maximum", maximum);
}

/* An execution that broke off would pull the mean down, so it counts only if there is no other. */
static void append_figure(json_t *array, const struct profile *profile, const struct figure *figure,
			  bool with_values)
{
	AUTO_VECTOR VECTOR(double) counted = {0};
	AUTO_JSON json_t *values = json_array();
	bool has_whole = executions_finished(profile) > 0;

	for (size_t i = 0; i < profile->executions.count; i++) {
		json_array_append_new(values, json_quantity(figure->values[i]));
		if (isfinite(figure->values[i]) &&
		    (!has_whole || execution_is_whole(&profile->executions.items[i])))
			VECTOR_PUSH(&counted, figure->values[i]);
	}
	if (!counted.count)
		return;

	json_t *json = json_object();

	json_set_text(json, "name", figure->name);
	json_set_text(json, "kind", figure->kind);
	json_set_text(json, "unit", figure->unit);
	json_set_text(json, "source", value_source_names[figure->source]);
	set_spread(json, counted.items, counted.count, figure->step);
	if (with_values)
		json_object_set(json, "values", values);
	json_array_append_new(array, json);
}

json_t *time_figure_to_json(const struct profile *profile, const char *name,
			    enum value_source source, double *values)
{
	AUTO_JSON json_t *array = json_array();

	append_figure(array, profile, &(struct figure){"time", name, "ns", source, values}, true);
	return json_array_size(array) ? json_incref(json_array_get(array, 0)) : json_null();
}

static json_t *figures_to_json(const struct profile *profile, bool with_values)
{
	AUTO(wait_index) struct wait_index *owned = NULL;
	AUTO(figure_list) struct figure_list list = {profile, profile_wait_index(profile, &owned)};
	json_t *array = json_array();

	if (!profile->executions.count)
		return array;
	for (uint32_t i = 0; i < profile->metrics.count && i < METRIC_LIMIT; i++)
		add_metric(&list, i);
	add_times(&list);
	if (list.waits)
		add_idle_time(&list);
	add_counters(&list);
	VECTOR_EACH(figure, &list.figures)
		append_figure(array, profile, figure, with_values);
	return array;
}

json_t *repeats_to_json(const struct profile *profile)
{
	if (executions_planned(profile) < 2)
		return json_null();

	json_t *executions = json_array();
	json_t *json = json_object();

	VECTOR_EACH(execution, &profile->executions) {
		json_t *row = execution_ending_to_json(execution, profile_target(profile));

		json_set_bool(row, "finished", execution_is_whole(execution));
		json_array_append_new(executions, row);
	}
	json_set_integer(json, "planned", (int64_t)executions_planned(profile));
	json_set_integer(json, "finished", (int64_t)executions_finished(profile));
	json_object_set_new(json, "executions", executions);
	json_object_set_new(json, "figures", figures_to_json(profile, true));
	return json;
}

/* What makes costs incomparable. Host names do not: a CI job has a new one each time. */
static char *describe_processor(const struct profile *profile)
{
	const json_t *machine = json_object_get(profile->facts, "machine");
	const char *model = json_get_text(machine, "cpu_model");
	const char *name = model ? model : json_get_text(machine, "arch");

	if (!name)
		return NULL;
	return text_format("%lld × %.100s", (long long)json_get_integer(machine, "cpus"), name);
}

json_t *figures_digest(const struct profile *profile)
{
	struct execution telling = execution_telling(profile);
	double lost = json_get_number(json_object_get(profile->facts, "quality"), "lost_samples");
	json_t *json = execution_ending_to_json(&telling, profile_target(profile));
	AUTO_FREE char *processor = describe_processor(profile);
	AUTO_JSON json_t *own = figures_to_json(profile, false);

	json_set_text(json, "processor", processor);
	json_set_bool(
		json, "is_window",
		telling.ending == ENDING_DURATION && profile_target(profile) != TARGET_LAUNCH &&
			!json_get_text(json_object_get(profile->facts, "task"), "while_command"));
	json_set_quantity(json, "lost_share", lost / (lost + (double)profile->samples.count));
	json_t *figures = profile_is_system(profile) ? system_trend_figures(profile) : json_array();

	json_array_extend(figures, own);
	json_object_set_new(json, "figures", figures);
	return json;
}

const json_t *figures_find(const json_t *figures, const char *name)
{
	for (size_t i = 0; i < json_array_size(figures); i++) {
		if (text_equals(json_get_text(json_array_get(figures, i), "name"), name))
			return json_array_get(figures, i);
	}
	return NULL;
}
