/* What the catalog says of a run that it did not start, read from the run itself. */
#pragma once

#include "core/profile/task_spec.h"
#include "store/catalog_runs.h"

/* Fills a zeroed spec. What is not understood, as from another version or tool, is left out. */
void recorded_run_spec(const struct profile *profile, struct task_spec *spec);

struct run_status recorded_run_status(const struct profile *profile);
