/* What Intel's PEBS and AMD's IBS say of a load or a store, as the kernel passes it on. */
#pragma once

#include "agent/perf/record.h"
#include "core/profile/accesses.h"

/* Sets the address, flags, level and latency. Returns false if the sample is of no access. */
bool data_source_fill(const struct sample_record *sample, struct data_access *row);
