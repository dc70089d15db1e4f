#include "agent/process/machine.h"

#include <stdio.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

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

json_t *machine_describe(void)
{
	AUTO_FREE char *os = read_field("/etc/os-release", "PRETTY_NAME", '=');
	AUTO_FREE char *cpu_model = read_field("/proc/cpuinfo", "model name", ':');
	AUTO_FREE char *flags = read_field("/proc/cpuinfo", "flags", ':');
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
	json_object_set_new(machine, "virtual",
			    flags ? json_boolean(strstr(flags, " hypervisor")) : json_null());
	return machine;
}
