/* Counted and simulated runs, written as text. */
#pragma once

#include "tests/unit/sketch.h"

/* A run without samples or executions, which has the generic set's metrics of these categories. */
struct profile *counted_sketch(const char *categories);

/* The same with a metric for each of Valgrind's events. */
struct profile *simulated_sketch(void);

/*
 * Adds a row for each item of "cycles=2e9 instructions=1e9" to the last execution. `like` gives its
 * thread, region, group, source and coverage. A value of "-" is unavailable.
 */
void sketch_count_like(struct profile *profile, struct event_count like, const char *counts);

/* Adds an execution that took so long, with these totals. */
void sketch_execution(struct profile *profile, double seconds, const char *counts);

/* Adds a sample of each simulated event at a stack. */
void sketch_simulate(struct profile *profile, const char *stack, const char *counts);
