#include "agent/analyses/system/configuration.h"

#include <ctype.h>
#include <string.h>
#include <sys/utsname.h>

#include "agent/analyses/system/settings.h"
#include "agent/meter/statistics_file.h"
#include "agent/process/machine.h"
#include "core/base/file.h"
#include "core/base/path.h"

/* The whole command line may hold secrets, such as a cloud's user data. */
static const char *const options_of_speed[] = {
	"amd_pstate",
	"clocksource",
	"default_hugepagesz",
	"hugepages",
	"hugepagesz",
	"idle",
	"intel_idle.max_cstate",
	"intel_pstate",
	"iommu",
	"irqaffinity",
	"isolcpus",
	"maxcpus",
	"mitigations",
	"nohz",
	"nohz_full",
	"nopti",
	"nosmt",
	"numa",
	"numa_balancing",
	"preempt",
	"processor.max_cstate",
	"psi",
	"pti",
	"rcu_nocbs",
	"spectre_v2",
	"transparent_hugepage",
	"tsc",
};

static void set_known(json_t *json, const char *member, int64_t number)
{
	json_object_set_new(json, member, number < 0 ? json_null() : json_integer(number));
}

static json_t *describe_node(const char *folder, long number)
{
	AUTO_FREE char *memory = setting_read(folder, "meminfo");
	AUTO_FREE char *distances = setting_read(folder, "distance");
	AUTO_FREE char *key = text_format("Node %ld MemTotal", number);
	json_t *node = json_pack("{s:I, s:[]}", "node", (json_int_t)number, "distances");

	setting_set_text(node, "cpus", folder, "cpulist");
	set_known(node, "memory_bytes", statistics_number(memory, key));
	for (char *rest = distances, *word; (word = strsep(&rest, " "));)
		json_array_append_new(json_object_get(node, "distances"),
				      json_integer(strtol(word, NULL, 10)));
	return node;
}

static json_t *describe_numa(void)
{
	AUTO(text_list) struct text_list folders = {0};
	json_t *nodes = json_array();

	setting_list("/sys/devices/system/node", "node", &folders);
	VECTOR_EACH(folder, &folders) {
		const char *number = path_base(*folder) + strlen("node");

		if (isdigit((unsigned char)*number))
			json_array_append_new(nodes,
					      describe_node(*folder, strtol(number, NULL, 10)));
	}
	return nodes;
}

static json_t *describe_memory(void)
{
	AUTO_FREE char *text = file_read_setting("/proc/meminfo");
	json_t *memory = json_object();

	set_known(memory, "total_bytes", statistics_number(text, "MemTotal"));
	set_known(memory, "swap_bytes", statistics_number(text, "SwapTotal"));
	json_set_integer(memory, "page_bytes", sysconf(_SC_PAGESIZE));
	setting_set_number(memory, "swappiness", "/proc/sys/vm", "swappiness", 1);
	setting_set_number(memory, "overcommit", "/proc/sys/vm", "overcommit_memory", 1);
	setting_set_switch(memory, "numa_balancing", "/proc/sys/kernel", "numa_balancing");
	return memory;
}

static json_t *describe_huge_pages(void)
{
	static const char transparent[] = "/sys/kernel/mm/transparent_hugepage";
	AUTO(text_list) struct text_list folders = {0};
	json_t *huge = json_pack("{s:[]}", "pools");

	setting_set_text(huge, "transparent", transparent, "enabled");
	setting_set_text(huge, "defrag", transparent, "defrag");
	setting_list("/sys/kernel/mm/hugepages", "hugepages-", &folders);
	VECTOR_EACH(folder, &folders) {
		json_t *pool = json_object();

		json_set_integer(pool, "size_bytes",
				 1024 * strtoll(strrchr(*folder, '-') + 1, NULL, 10));
		setting_set_number(pool, "total", *folder, "nr_hugepages", 1);
		setting_set_number(pool, "free", *folder, "free_hugepages", 1);
		json_array_append_new(json_object_get(huge, "pools"), pool);
	}
	return huge;
}

static json_t *describe_boot_options(void)
{
	AUTO_FREE char *line = file_read_setting("/proc/cmdline");
	json_t *options = json_array();

	/* What follows "--" is for init. */
	for (char *rest = line, *word; (word = strsep(&rest, " ")) && !text_equals(word, "--");) {
		AUTO_FREE char *name = text_format("%.*s", (int)strcspn(word, "="), word);

		if (text_index(name, options_of_speed, ARRAY_LENGTH(options_of_speed)) >= 0)
			json_array_append_new(options, json_text(word));
	}
	return options;
}

static int64_t cgroup_version(void)
{
	if (access("/sys/fs/cgroup/cgroup.controllers", F_OK) == 0)
		return 2;
	return access("/sys/fs/cgroup/cpu", F_OK) == 0 ? 1 : -1;
}

static json_t *describe_kernel(const json_t *machine)
{
	json_t *kernel = json_object();
	struct utsname system = {0};

	uname(&system);
	json_set_text(kernel, "release", system.release);
	json_set_text(kernel, "version", system.version);
	json_set_text(kernel, "os", json_get_text(machine, "os"));
	setting_set_text(kernel, "clock_source", "/sys/devices/system/clocksource/clocksource0",
			 "current_clocksource");
	set_known(kernel, "cgroup_version", cgroup_version());
	setting_set_number(kernel, "perf_event_paranoid", "/proc/sys/kernel", "perf_event_paranoid",
			   1);
	json_object_set_new(kernel, "boot_options", describe_boot_options());
	return kernel;
}

json_t *configuration_describe(void)
{
	AUTO_JSON json_t *machine = machine_describe();
	json_t *configuration = json_object();

	configuration_add_processors(configuration, machine);
	json_object_set_new(configuration, "numa", describe_numa());
	json_object_set_new(configuration, "memory", describe_memory());
	json_object_set_new(configuration, "huge_pages", describe_huge_pages());
	configuration_add_devices(configuration);
	json_object_set_new(configuration, "kernel", describe_kernel(machine));
	return configuration;
}
