#include <string.h>

#include "agent/analyses/system/configuration.h"
#include "agent/analyses/system/settings.h"
#include "agent/arch/identity.h"
#include "agent/perf/cpus.h"
#include "core/base/buffer.h"
#include "core/base/number_list.h"
#include "core/base/string_pool.h"

#define CPUS_FOLDER "/sys/devices/system/cpu"

/* The distinct values that the online CPUs have in one of their files. */
static void collect(const struct cpu_list *cpus, const char *file, struct string_pool *values)
{
	VECTOR_EACH(cpu, cpus) {
		AUTO_FREE char *folder = text_format(CPUS_FOLDER "/cpu%d", cpu->number);
		AUTO_FREE char *value = setting_read(folder, file);

		if (value)
			string_pool_intern(values, value);
	}
}

static void set_distinct_count(json_t *json, const char *member, const struct cpu_list *cpus,
			       const char *file)
{
	AUTO(string_pool) struct string_pool values = {0};

	collect(cpus, file, &values);
	json_object_set_new(json, member,
			    values.strings.count ? json_integer((json_int_t)values.strings.count)
						 : json_null());
}

/* CPUs may differ, and then all that they have is listed. */
static void set_all_texts(json_t *json, const char *member, const struct cpu_list *cpus,
			  const char *file)
{
	AUTO(string_pool) struct string_pool values = {0};
	AUTO(buffer) struct buffer all = {0};

	collect(cpus, file, &values);
	VECTOR_EACH(value, &values.strings)
		buffer_format(&all, "%s%s", all.size ? ", " : "", value->bytes);
	json_set_text(json, member, all.bytes);
}

static int64_t count_cpus(const char *list)
{
	AUTO_VECTOR struct number_list numbers = {0};

	return list && number_list_parse(list, &numbers) ? (int64_t)numbers.count : 0;
}

static int64_t kilohertz_as_hertz(const char *text)
{
	return 1000 * strtoll(text, NULL, 10);
}

/* The largest among the CPUs, or with a `sign` of -1 the smallest. */
static void set_extreme(json_t *json, const char *member, const struct cpu_list *cpus,
			const char *file, int64_t (*parse)(const char *), int sign)
{
	AUTO(string_pool) struct string_pool values = {0};
	int64_t extreme = 0;

	collect(cpus, file, &values);
	VECTOR_EACH(value, &values.strings) {
		int64_t number = parse(value->bytes);

		if (!extreme || COMPARE(number, extreme) == sign)
			extreme = number;
	}
	json_object_set_new(json, member, extreme ? json_integer(extreme) : json_null());
}

static void set_boost(json_t *cpu)
{
	AUTO_FREE char *is_off = setting_read(CPUS_FOLDER, "intel_pstate/no_turbo");

	if (is_off)
		json_set_bool(cpu, "boost", text_equals(is_off, "0"));
	else
		setting_set_switch(cpu, "boost", CPUS_FOLDER, "cpufreq/boost");
}

static json_t *describe_cpu(const struct cpu_list *cpus, const json_t *machine)
{
	AUTO_FREE char *hypervisor = identity_hypervisor();
	json_t *cpu = json_object();

	json_set_text(cpu, "model", json_get_text(machine, "cpu_model"));
	json_set_text(cpu, "arch", json_get_text(machine, "arch"));
	json_set_integer(cpu, "online", (int64_t)cpus->count);
	set_distinct_count(cpu, "sockets", cpus, "topology/physical_package_id");
	set_distinct_count(cpu, "cores", cpus, "topology/thread_siblings_list");
	set_extreme(cpu, "threads_per_core", cpus, "topology/thread_siblings_list", count_cpus, 1);
	json_set_text(cpu, "hypervisor", hypervisor);
	set_all_texts(cpu, "governor", cpus, "cpufreq/scaling_governor");
	set_all_texts(cpu, "driver", cpus, "cpufreq/scaling_driver");
	set_extreme(cpu, "minimum_hz", cpus, "cpufreq/scaling_min_freq", kilohertz_as_hertz, -1);
	set_extreme(cpu, "maximum_hz", cpus, "cpufreq/scaling_max_freq", kilohertz_as_hertz, 1);
	set_boost(cpu);
	setting_set_text(cpu, "isolated", CPUS_FOLDER, "isolated");
	return cpu;
}

static json_t *describe_cache(const char *folder, size_t shared_by)
{
	json_t *cache = json_object();

	setting_set_number(cache, "level", folder, "level", 1);
	setting_set_text(cache, "type", folder, "type");
	setting_set_number(cache, "size_bytes", folder, "size", 1024);
	setting_set_number(cache, "line_bytes", folder, "coherency_line_size", 1);
	setting_set_number(cache, "ways", folder, "ways_of_associativity", 1);
	json_set_integer(cache, "shared_by", (int64_t)shared_by);
	return cache;
}

/* Caches that are alike share a member of `kinds`. Each is counted at the first of its CPUs. */
static void count_cache(json_t *kinds, const char *folder, int cpu)
{
	AUTO_FREE char *list = setting_read(folder, "shared_cpu_list");
	AUTO_VECTOR struct number_list sharers = {0};

	if (!list || !number_list_parse(list, &sharers) || !sharers.count ||
	    sharers.items[0] != (uint32_t)cpu)
		return;

	AUTO_JSON json_t *cache = describe_cache(folder, sharers.count);
	AUTO_FREE char *key = json_dumps(cache, JSON_COMPACT);

	if (!json_object_get(kinds, key))
		json_object_set(kinds, key, cache);

	json_t *kind = json_object_get(kinds, key);

	json_set_integer(kind, "count", json_get_integer(kind, "count") + 1);
}

static json_t *describe_caches(const struct cpu_list *cpus)
{
	AUTO_JSON json_t *kinds = json_object();
	json_t *caches = json_array();
	const char *key;
	json_t *kind;

	VECTOR_EACH(cpu, cpus) {
		AUTO_FREE char *parent = text_format(CPUS_FOLDER "/cpu%d/cache", cpu->number);
		AUTO(text_list) struct text_list folders = {0};

		setting_list(parent, "index", &folders);
		VECTOR_EACH(folder, &folders)
			count_cache(kinds, *folder, cpu->number);
	}
	json_object_foreach(kinds, key, kind)
		json_array_append(caches, kind);
	return caches;
}

void configuration_add_processors(json_t *configuration, const json_t *machine)
{
	AUTO_VECTOR struct cpu_list cpus = {0};

	cpu_list_read(&cpus);
	json_object_set_new(configuration, "cpu", describe_cpu(&cpus, machine));
	json_object_set_new(configuration, "caches", describe_caches(&cpus));
}
