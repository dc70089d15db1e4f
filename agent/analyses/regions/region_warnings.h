/* Says what became of markers that are not in the run as they were written. */
#pragma once

#include "agent/analyses/regions/region_writer.h"

void region_warnings_add(const struct region_writer *writer, json_t *warnings);
