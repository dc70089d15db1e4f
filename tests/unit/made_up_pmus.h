/* The PMUs of machines that are not this one, as sysfs has them. */
#pragma once

#include "agent/perf/event_names.h"

enum made_up_machine {
	MACHINE_WITHOUT_PMU,
	MACHINE_INTEL_HYBRID, /* cpu_core has type 4 and CPUs 0-3, cpu_atom type 10 and CPUs 4-7 */
	MACHINE_AMD,
	MACHINE_BIG_LITTLE,
};

/* A cmocka teardown: it removes what made_up_catalog() left in *state. */
int made_up_pmus_remove(void **state);
struct event_catalog *made_up_catalog(void **state, enum made_up_machine machine);
