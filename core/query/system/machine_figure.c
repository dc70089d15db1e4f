/* Works out the formulas of figure_types.h. */
#include <math.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/query/system/machine_use.h"

/* A level, or an amount for each nanosecond, in each bucket. */
struct curve {
	double heights[USE_BUCKET_LIMIT];
	double covered_ns[USE_BUCKET_LIMIT];
};

/* The devices whose series a figure adds up. */
struct evaluation {
	const struct machine_use *use;
	const struct figure_type *type;
	const struct device *devices;
	size_t device_count;
	struct machine_figure *figure;
	double scale; /* from the series' unit to the figure's */
};

static void mark_unavailable(struct machine_figure *figure, const char *note)
{
	figure->source = SOURCE_UNAVAILABLE;
	figure->note = note;
}

/* Adds its sums, which the caller makes heights of. */
static void add_series(struct evaluation *evaluation, uint32_t index, struct curve *curve)
{
	const struct machine_use *use = evaluation->use;
	const struct series *series = &use->profile->series.items[index];
	const struct series_cell *cells = &use->buckets.cells[index * use->buckets.count];

	for (size_t i = 0; i < use->buckets.count; i++) {
		curve->heights[i] += cells[i].sum;
		curve->covered_ns[i] = fmax(curve->covered_ns[i], cells[i].covered_ns);
	}
	if (series->source > evaluation->figure->source) {
		evaluation->figure->source = series->source;
		evaluation->figure->note = profile_string(use->profile, series->note);
	}
	if (text_equals(profile_string(use->profile, series->unit), "milli"))
		evaluation->scale = 1e-3;
}

/* A device that lacks the series is left out. If all do, the figure is unavailable. */
static struct curve term_curve(struct evaluation *evaluation, const char *term)
{
	const struct machine_use *use = evaluation->use;
	/* Every name was hashed as it was added, so a search changes nothing. */
	uint32_t name = string_pool_find((struct string_pool *)&use->names, term, strlen(term));
	const char *note = text_starts_with(term, "machine.swap") ? "The machine has no swap." : "";
	struct curve curve = {0};
	bool has_any = false;

	for (size_t i = 0; i < evaluation->device_count; i++) {
		const struct device *device = &evaluation->devices[i];
		uint32_t index = map_get(&use->series, map_pair_key(name, device->subject));

		if (index == NO_INDEX || (evaluation->device_count > 1 && !device->is_in_total))
			continue;
		if (use->profile->series.items[index].source == SOURCE_UNAVAILABLE) {
			note = profile_string(use->profile, use->profile->series.items[index].note);
			continue;
		}
		add_series(evaluation, index, &curve);
		has_any = true;
	}
	for (size_t i = 0; i < use->buckets.count; i++)
		curve.heights[i] =
			curve.covered_ns[i] > 0 ? curve.heights[i] / curve.covered_ns[i] : 0;
	if (!has_any)
		mark_unavailable(evaluation->figure, note);
	return curve;
}

/* A bucket is known as far as every term is. */
static struct curve formula_curve(struct evaluation *evaluation, const char *const *terms)
{
	struct curve whole = {0};

	for (size_t term = 0; term < TERM_LIMIT && terms[term]; term++) {
		bool subtracts = terms[term][0] == '-';
		struct curve part = term_curve(evaluation, terms[term] + subtracts);

		for (size_t i = 0; i < evaluation->use->buckets.count; i++) {
			if (evaluation->type->scope == SCOPE_LINK)
				whole.heights[i] = fmax(whole.heights[i], part.heights[i]);
			else
				whole.heights[i] += subtracts ? -part.heights[i] : part.heights[i];
			whole.covered_ns[i] = term ? fmin(whole.covered_ns[i], part.covered_ns[i])
						   : part.covered_ns[i];
		}
	}
	return whole;
}

static bool is_rate(const struct figure_type *type)
{
	return text_ends_with(type->unit, "/s");
}

static void sum_up(struct machine_figure *figure, const struct figure_type *type, size_t count)
{
	double sum = 0;
	double weight = 0;

	for (size_t i = 0; i < count; i++) {
		if (figure->source == SOURCE_UNAVAILABLE || !(figure->weights[i] > 0)) {
			figure->sums[i] = figure->weights[i] = 0;
			continue;
		}
		/* The kernel counts busy time in ticks, and so can pass the whole by a little. */
		if (text_equals(type->unit, "share"))
			figure->sums[i] = fmax(0, fmin(figure->sums[i], figure->weights[i]));
		sum += figure->sums[i];
		weight += figure->weights[i];
		figure->peak = fmax(figure->peak, figure->sums[i] / figure->weights[i]);
	}
	if (weight > 0)
		figure->mean = sum / weight;
	if (weight > 0 && is_rate(type))
		figure->total = round(sum / NS_PER_S);
	if (figure->note && !*figure->note)
		figure->note = NULL;
}

static struct machine_figure evaluate(const struct machine_use *use, const struct figure_type *type,
				      const struct device *devices, size_t device_count)
{
	struct machine_figure figure = {NAN, NAN, NAN};
	struct evaluation evaluation = {use,	      type,    devices,
					device_count, &figure, is_rate(type) ? NS_PER_S : 1};
	struct curve terms = formula_curve(&evaluation, type->terms);
	struct curve divisors = formula_curve(&evaluation, type->divisors);

	if (type->scope == SCOPE_LINK && device_count && devices->speed_bits > 0)
		evaluation.scale = 8.0 * NS_PER_S / devices->speed_bits;
	else if (type->scope == SCOPE_LINK)
		mark_unavailable(&figure, "The speed of the link is not known.");
	for (size_t i = 0; i < use->buckets.count; i++) {
		double covered_ns = terms.covered_ns[i];

		figure.sums[i] = terms.heights[i] * evaluation.scale * covered_ns;
		figure.weights[i] = covered_ns * (type->divisors[0] ? divisors.heights[i] : 1);
	}
	sum_up(&figure, type, use->buckets.count);
	return figure;
}

static struct machine_figure evaluate_device(const struct machine_use *use,
					     const struct figure_type *type,
					     const struct device *device)
{
	struct machine_figure figure = evaluate(use, type, device, 1);

	figure.device = device;
	return figure;
}

struct machine_figure machine_use_figure(const struct machine_use *use, enum resource resource,
					 const struct figure_type *type,
					 const struct device *device)
{
	if (type->scope == SCOPE_MACHINE)
		return evaluate(use, type, &(struct device){0}, 1);
	if (device)
		return evaluate_device(use, type, device);
	if (type->scope == SCOPE_SUM)
		return evaluate(use, type, use->devices[resource].items,
				use->devices[resource].count);

	struct machine_figure highest = evaluate(use, type, NULL, 0);

	VECTOR_EACH(each, &use->devices[resource]) {
		if (!each->is_in_total)
			continue;

		struct machine_figure figure = evaluate_device(use, type, each);

		if (!isnan(figure.mean) && !(figure.mean <= highest.mean))
			highest = figure;
	}
	return highest;
}

struct machine_figure machine_use_named(const struct machine_use *use, enum resource resource,
					const char *name, const struct device *device)
{
	return machine_use_figure(use, resource, figure_type_find(resource, name), device);
}
