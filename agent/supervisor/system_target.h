/* Whatever runs: on all CPUs, on chosen ones, or in a cgroup. */
#pragma once

#include "agent/supervisor/target.h"

/* Checks that the CPUs and the cgroup exist, and that the kernel lets this process sample them. */
struct error *system_target_check(const struct task_spec *spec);

/* Opens events on the CPUs, and tells the recorder what every process has mapped. */
struct error *system_target_open(const struct job *job, struct recording *recording,
				 struct target **out);
