/* The machine's CPUs, and which PMU counts on each. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/base/vector.h"

struct cpu {
	int number;
	uint32_t pmu_type; /* on a hybrid CPU, the PMU of its kind of core; else 0 */
};

struct cpu_list {
	struct cpu *items;
	size_t count;
	size_t capacity;
};

/* Appends the CPUs that are online. */
void cpu_list_read(struct cpu_list *cpus);

/* Whether cores of different kinds have PMUs of their own. */
bool cpu_list_is_hybrid(void);

/* The config of a generic hardware event on one PMU, or on the only one if `pmu_type` is 0. */
uint64_t cpu_hardware_config(uint32_t pmu_type, uint64_t event);
