/*
 * Tries events on this process. That one opens proves little: the kernel does not reckon with the
 * counter that the NMI watchdog holds, and some hypervisors offer a PMU that counts nothing.
 */
#pragma once

#include "agent/analyses/counters/count_plan.h"

/* Why one of the plan's events cannot be counted. *lanes gets the types of core that count it. */
struct error *trial_of_event(const struct count_plan *plan, uint32_t index, uint32_t *lanes);

/* It borrows the plan. */
struct group_judge trial_judge(struct count_plan *plan);
