#include <math.h>

#include "core/query/system/system.h"

static const struct {
	enum resource resource;
	const char *name;
} followed[] = {
	{RESOURCE_CPU, "busy"},
	{RESOURCE_CPU, "pressure"},
	{RESOURCE_CPU, "steal"},
	{RESOURCE_CPU, "switches"},
	{RESOURCE_MEMORY, "used"},
	{RESOURCE_MEMORY, "pressure"},
	{RESOURCE_DISK, "busy"},
	{RESOURCE_DISK, "read-bytes"},
	{RESOURCE_DISK, "write-bytes"},
	{RESOURCE_DISK, "pressure"},
	{RESOURCE_NETWORK, "received-bytes"},
	{RESOURCE_NETWORK, "sent-bytes"},
	{RESOURCE_NETWORK, "retransmits"},
};

static void append_figure(json_t *figures, const char *name, const char *unit,
			  enum value_source source, double mean)
{
	if (!isnan(mean))
		json_array_append_new(figures,
				      json_pack("{s:s, s:s, s:s, s:s, s:i, s:o}", "name", name,
						"kind", SYSTEM_FIGURE_KIND, "unit", unit, "source",
						value_source_names[source], "count", 1, "mean",
						rounded_figure_to_json(mean)));
}

json_t *system_trend_figures(const struct profile *profile)
{
	AUTO(machine_use) struct machine_use use = {0};
	json_t *figures = json_array();

	machine_use_init(&use, profile);
	for (size_t i = 0; i < ARRAY_LENGTH(followed); i++) {
		enum resource resource = followed[i].resource;
		const struct figure_type *type = figure_type_find(resource, followed[i].name);
		struct machine_figure figure = machine_use_figure(&use, resource, type, NULL);
		AUTO_FREE char *name =
			text_format("%s.%s", resource_types[resource].name, type->name);

		append_figure(figures, name, type->unit, figure.source, figure.mean);
	}
	return figures;
}
