#include "core/query/system/machine_use.h"

#include <math.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/query/system/configuration.h"

bool profile_is_system(const struct profile *profile)
{
	return text_equals(json_get_text(json_object_get(profile->facts, "task"), "analysis"),
			   "system");
}

static int compare_devices(const void *left, const void *right)
{
	return strverscmp(((const struct device *)left)->name,
			  ((const struct device *)right)->name);
}

static void find_devices(struct machine_use *use, enum resource resource)
{
	const struct profile *profile = use->profile;
	const char *prefix = resource_types[resource].device_prefix;
	AUTO(map) struct map seen = {0};

	VECTOR_EACH(series, &profile->series) {
		if (!prefix || !series->subject || seen.count == USE_DEVICE_LIMIT ||
		    map_get(&seen, series->subject) != NO_INDEX ||
		    !text_starts_with(profile_string(profile, series->name), prefix))
			continue;
		map_put(&seen, series->subject, 0);
		VECTOR_PUSH(&use->devices[resource],
			    (struct device){profile_string(profile, series->subject),
					    series->subject, true});
	}
	VECTOR_SORT(&use->devices[resource], compare_devices);
}

static const json_t *entry_of(const struct machine_use *use, const char *list,
			      const struct device *device)
{
	const json_t *entries = json_object_get(use->configuration, list);

	for (size_t i = 0; i < json_array_size(entries); i++) {
		if (text_equals(json_get_text(json_array_get(entries, i), "name"), device->name))
			return json_array_get(entries, i);
	}
	return NULL;
}

/* What goes through LVM or RAID is counted again on the disks below. */
static void choose_disks(struct machine_use *use)
{
	bool has_any = false;

	VECTOR_EACH(disk, &use->devices[RESOURCE_DISK]) {
		disk->is_in_total = !json_get_bool(entry_of(use, "disks", disk), "is_stacked");
		has_any |= disk->is_in_total;
	}
	VECTOR_EACH(disk, &use->devices[RESOURCE_DISK])
		disk->is_in_total |= !has_any;
}

/* Bridges and tunnels repeat a physical interface's traffic. A container has only virtual ones. */
static void choose_interfaces(struct machine_use *use)
{
	bool has_physical = false;

	VECTOR_EACH(interface, &use->devices[RESOURCE_NETWORK]) {
		const json_t *entry = entry_of(use, "network", interface);

		interface->speed_bits = fmax(0, json_get_number(entry, "speed_bits"));
		interface->is_in_total = json_is_false(json_object_get(entry, "is_virtual"));
		has_physical |= interface->is_in_total;
	}
	VECTOR_EACH(interface, &use->devices[RESOURCE_NETWORK]) {
		if (!has_physical)
			interface->is_in_total = use->devices[RESOURCE_NETWORK].count == 1 ||
						 !text_equals(interface->name, "lo");
	}
}

/* The machine's own series are few, and go by their names with their subjects. */
static void index_series(struct machine_use *use)
{
	const struct profile *profile = use->profile;

	for (uint32_t i = 0; i < profile->series.count; i++) {
		const struct series *series = &profile->series.items[i];
		const char *name = profile_string(profile, series->name);
		bool is_pressure = text_starts_with(name, "pressure.");
		AUTO_FREE char *term =
			text_format("%.64s%s%.16s", name, is_pressure ? ":" : "",
				    is_pressure ? profile_string(profile, series->subject) : "");

		map_put(&use->series,
			map_pair_key(string_pool_intern(&use->names, term),
				     is_pressure ? 0 : series->subject),
			i);
	}
}

void machine_use_init(struct machine_use *use, const struct profile *profile)
{
	*use = (struct machine_use){
		.profile = profile,
		.configuration = configuration_to_json(profile),
		.buckets = series_buckets_fill(profile, USE_BUCKET_LIMIT, NS_PER_S),
	};
	index_series(use);
	for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
		find_devices(use, resource);
	choose_disks(use);
	choose_interfaces(use);
}

void machine_use_deinit(struct machine_use *use)
{
	json_decref(use->configuration);
	free(use->buckets.cells);
	for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
		vector_deinit(&use->devices[resource]);
	string_pool_deinit(&use->names);
	map_deinit(&use->series);
}
