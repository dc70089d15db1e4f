#include "core/query/system/system.h"

#include <math.h>

#include "core/query/system/configuration.h"

struct error *system_refuse(const struct profile *profile)
{
	if (!profile_is_system(profile))
		return NULL;
	return error_create(ERROR_UNSUPPORTED,
			    "`perfboard report` shows its figures and processes, also as JSON. For "
			    "functions, record a process with --pid, or all of them with --system.",
			    "This is a system run: it has figures of a machine, and no functions");
}

json_t *rounded_figure_to_json(double value)
{
	if (value == 0 || !isfinite(value) || fabs(value) >= 1e5)
		return json_quantity(round(value));

	double factor = pow(10, fmin(12, 5 - floor(log10(fabs(value)))));

	return json_quantity(round(value * factor) / factor);
}

json_t *figure_type_to_json(const struct figure_type *type)
{
	return json_pack("{s:s, s:s, s:s, s:s, s:s?}", "name", type->name, "label", type->label,
			 "aspect", aspect_names[type->aspect], "unit", type->unit, "like",
			 type->like);
}

json_t *machine_figure_values_to_json(const struct machine_use *use,
				      const struct machine_figure *figure)
{
	json_t *values = json_array();

	for (size_t i = 0; i < use->buckets.count; i++)
		json_array_append_new(values, rounded_figure_to_json(
						      figure->weights[i] > 0
							      ? figure->sums[i] / figure->weights[i]
							      : NAN));
	return values;
}

void machine_use_set_axis(json_t *json, const struct machine_use *use)
{
	json_set_quantity(json, "duration_ns", use->buckets.length_ns);
	json_set_quantity(json, "bucket_ns", use->buckets.count ? use->buckets.bucket_ns : NAN);
}

static json_t *mean_and_peak(const struct machine_figure *figure)
{
	return json_pack("{s:o, s:o}", "mean", rounded_figure_to_json(figure->mean), "peak",
			 rounded_figure_to_json(figure->peak));
}

static json_t *figures_to_json(const struct machine_use *use, enum resource resource,
			       const struct device *device)
{
	json_t *figures = json_object();

	for (const struct figure_type *type = resource_types[resource].figures; type->name;
	     type++) {
		struct machine_figure figure = machine_use_figure(use, resource, type, device);
		json_t *json = figure_type_to_json(type);

		json_object_update_new(json, mean_and_peak(&figure));
		json_set_quantity(json, "total", figure.total);
		json_set_text(json, "source", value_source_names[figure.source]);
		json_set_text(json, "note", figure.note);
		json_set_text(json, "device", figure.device ? figure.device->name : NULL);
		json_object_set_new(json, "values", machine_figure_values_to_json(use, &figure));
		json_object_set_new(figures, type->name, json);
	}
	return figures;
}

/* How busy a device was over time; for an interface, whose speed may be unknown, in bytes. */
static json_t *activity_to_json(const struct machine_use *use, enum resource resource,
				const struct device *device)
{
	bool is_link = resource == RESOURCE_NETWORK;
	struct machine_figure figure =
		machine_use_named(use, resource, is_link ? "received-bytes" : "busy", device);

	if (is_link) {
		struct machine_figure sent = machine_use_named(use, resource, "sent-bytes", device);

		for (size_t i = 0; i < use->buckets.count; i++)
			figure.sums[i] += sent.sums[i];
	}
	return machine_figure_values_to_json(use, &figure);
}

static json_t *device_to_json(const struct machine_use *use, enum resource resource,
			      const struct device *device)
{
	json_t *figures = json_object();

	for (const struct figure_type *type = resource_types[resource].figures; type->name;
	     type++) {
		if (type->scope == SCOPE_MACHINE)
			continue;

		struct machine_figure figure = machine_use_figure(use, resource, type, device);

		json_object_set_new(figures, type->name, mean_and_peak(&figure));
	}
	return json_pack("{s:o, s:b, s:o, s:o}", "name", json_text(device->name), "in_total",
			 device->is_in_total, "figures", figures, "activity",
			 activity_to_json(use, resource, device));
}

static struct error *find_device(const struct machine_use *use, enum resource resource,
				 const char *name, const struct device **out)
{
	const char *field = resource_types[resource].name;

	VECTOR_EACH(device, &use->devices[resource]) {
		if (text_equals(device->name, name))
			*out = device;
	}
	if (*out || !name || !*name)
		return NULL;
	return error_with_field(error_create(ERROR_NOT_FOUND, "Take a name from its \"devices\".",
					     "The run has no %s \"%.80s\"", field, name),
				field);
}

static json_t *resource_to_json(const struct machine_use *use, enum resource resource,
				const struct device *chosen)
{
	json_t *devices = json_array();

	VECTOR_EACH(device, &use->devices[resource])
		json_array_append_new(devices, device_to_json(use, resource, device));
	return json_pack("{s:s, s:o, s:o, s:o}", "label", resource_types[resource].label, "device",
			 json_text(chosen ? chosen->name : NULL), "figures",
			 figures_to_json(use, resource, chosen), "devices", devices);
}

struct error *query_system(const struct profile *profile, const struct system_request *request,
			   json_t **out)
{
	AUTO(machine_use) struct machine_use use = {0};
	AUTO_JSON json_t *json = json_object();

	machine_use_init(&use, profile);
	machine_use_set_axis(json, &use);
	for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++) {
		const struct device *chosen = NULL;

		TRY(find_device(&use, resource, request->devices[resource], &chosen));
		json_object_set_new(json, resource_types[resource].name,
				    resource_to_json(&use, resource, chosen));
	}
	json_object_set(json, "configuration", use.configuration);
	json_object_set_new(json, "configuration_tables",
			    configuration_to_tables(use.configuration));
	*out = TAKE(json);
	return NULL;
}

/* Figures of the whole run must not pass for those of a part. */
static struct error *refuse_selection(struct selection selection)
{
	for (size_t i = 0; i < SELECTION_OPTION_COUNT; i++) {
		const struct selection_option *option = &selection_options[i];
		const char *value = *selection_slot(&selection, option);

		if (value && (*value || !option->placeholder))
			return error_with_field(
				error_create(
					ERROR_INVALID, "Leave it out.",
					"%s%s chooses among samples, and a system run has none",
					selection.is_typed ? "--" : "",
					selection.is_typed ? option->flag : option->parameter),
				option->parameter);
	}
	return NULL;
}

struct error *system_report_to_json(const struct profile *profile,
				    const struct report_request *request, json_t **out)
{
	const struct processes_request rows = {
		.by = text_equals(request->by, "function") ? NULL : request->by,
		.search = request->search,
		.sort = request->sort,
		.limit = request->limit,
	};
	AUTO_JSON json_t *processes = NULL;

	TRY(refuse_selection(request->selection));
	TRY(query_processes(profile, &rows, &processes));
	TRY(query_system(profile, &(struct system_request){0}, out));
	json_object_set(*out, "processes", processes);
	return NULL;
}
