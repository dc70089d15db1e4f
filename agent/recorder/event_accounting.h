/* The accounting of the events that a task samples by name, beside the clock of CPU time. */
#pragma once

#include "agent/recorder/accounting.h"

/* The row of `metrics` of an event of the plan. */
uint32_t event_accounting_metric(const struct sampling_plan *plan, size_t event);

/* Appends the metrics of the plan's events from `first` to before `end`. */
void event_accounting_add_metrics(const struct accounting *accounting, size_t first, size_t end,
				  struct profile *profile);

/* Replaces the `event_counts` that it wrote for this execution, and sets those counters. */
void event_accounting_write_counts(const struct sampling_plan *plan,
				   const struct execution_report *report, struct profile *profile);

uint64_t event_accounting_lost_samples(const struct accounting *accounting);

/* How each event was sampled, and how much of its count is in samples. */
json_t *event_accounting_fact(const struct accounting *accounting);

void event_accounting_warn(const struct accounting *accounting, json_t *warnings);
