#include "agent/perf/cpus.h"

#include <linux/perf_event.h>

#include "agent/perf/pmu.h"
#include "core/base/file.h"
#include "core/base/number_list.h"
#include "core/base/text.h"

static const char *const hybrid_pmus[] = {"cpu_core", "cpu_atom", "cpu_lowpower"};

static void read_numbers(const char *path, struct number_list *numbers)
{
	AUTO_FREE char *text = file_read_setting(path);

	if (text)
		number_list_parse(text, numbers);
}

static void assign_pmu(const char *name, struct cpu_list *cpus)
{
	AUTO_FREE char *cpus_path = text_format(PMU_DIRECTORY "/%s/cpus", name);
	AUTO_FREE char *type_path = text_format(PMU_DIRECTORY "/%s/type", name);
	AUTO_VECTOR struct number_list numbers = {0};
	uint32_t type = (uint32_t)file_read_number(type_path, 0);

	read_numbers(cpus_path, &numbers);
	VECTOR_EACH(cpu, cpus) {
		if (number_list_has(&numbers, (uint32_t)cpu->number))
			cpu->pmu_type = type;
	}
}

void cpu_list_read(struct cpu_list *cpus)
{
	AUTO_VECTOR struct number_list numbers = {0};

	read_numbers("/sys/devices/system/cpu/online", &numbers);
	VECTOR_EACH(number, &numbers)
		VECTOR_PUSH(cpus, (struct cpu){.number = (int)*number});
	/* A sandbox may hide /sys. */
	for (long i = 0; numbers.count == 0 && i < sysconf(_SC_NPROCESSORS_ONLN); i++)
		VECTOR_PUSH(cpus, (struct cpu){.number = (int)i});
	for (size_t i = 0; i < ARRAY_LENGTH(hybrid_pmus); i++)
		assign_pmu(hybrid_pmus[i], cpus);
}

bool cpu_list_is_hybrid(void)
{
	return access(PMU_DIRECTORY "/cpu_atom/cpus", R_OK) == 0;
}

uint64_t cpu_hardware_config(uint32_t pmu_type, uint64_t event)
{
	return (uint64_t)pmu_type << PERF_PMU_TYPE_SHIFT | event;
}
