/* Says what became of markers that are not in the run as they were written. */
#pragma once

#include "agent/analyses/regions/region_writer.h"

#define REGIONS_NOT_RECORDED "regions-not-recorded"

void region_warnings_add(const struct region_writer *writer, json_t *warnings);

/* `program` names one that was built with markers, none of which reach the run. */
void region_warn_unrecorded(const struct marker_channel *channel, const char *program,
			    json_t *warnings);
