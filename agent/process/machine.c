#include "agent/process/machine.h"

#include <stdio.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include "agent/arch/identity.h"
#include "core/base/file.h"
#include "core/base/path.h"

/* The value on the first line that starts with `key`, after `separator`; or NULL. */
static char *read_field(const char *path, const char *key, char separator)
{
	FILE *file = fopen(path, "re");
	AUTO_FREE char *line = NULL;
	size_t capacity = 0;
	char *value = NULL;

	if (!file)
		return NULL;
	while (!value && getline(&line, &capacity, file) > 0) {
		const char *rest = strchr(line, separator);

		/* It is quoted in os-release, just as people quote paths. */
		if (rest && text_starts_with(line, key))
			value = path_from_input(rest + 1);
	}
	fclose(file);
	return value;
}

static char *read_cpu_model(void)
{
	char *name = read_field("/proc/cpuinfo", "model name", ':');
	AUTO_FREE char *cpuinfo = name ? NULL : file_read_setting("/proc/cpuinfo");

	return name ? name : identity_arm_models(cpuinfo);
}

/* On AArch64, a hypervisor need not show. */
static json_t *describe_virtual(void)
{
	AUTO_FREE char *flags = read_field("/proc/cpuinfo", "flags", ':');
	AUTO_FREE char *hypervisor = identity_hypervisor();

	if (flags)
		return json_boolean(strstr(flags, " hypervisor"));
	return hypervisor ? json_true() : json_null();
}

json_t *machine_describe(void)
{
	AUTO_FREE char *os = read_field("/etc/os-release", "PRETTY_NAME", '=');
	AUTO_FREE char *cpu_model = read_cpu_model();
	json_t *machine = json_object();
	struct utsname system = {0};
	struct sysinfo memory = {0};

	uname(&system);
	sysinfo(&memory);
	json_set_text(machine, "hostname", system.nodename);
	json_set_text(machine, "os", os);
	json_set_text(machine, "kernel", system.release);
	json_set_text(machine, "arch", system.machine);
	json_set_text(machine, "cpu_model", cpu_model);
	json_set_integer(machine, "cpus", get_nprocs());
	json_set_integer(machine, "memory_bytes", (int64_t)(memory.totalram * memory.mem_unit));
	json_set_integer(machine, "page_bytes", getpagesize());
	json_object_set_new(machine, "virtual", describe_virtual());
	return machine;
}
