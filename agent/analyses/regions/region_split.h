/* A region's row: its wall time, split into running and the reasons for waiting. It does no I/O. */
#pragma once

#include "agent/analyses/regions/region_sums.h"

enum wait_evidence {
	EVIDENCE_OF_LOOKS,	  /* a hotspot or a counters analysis */
	EVIDENCE_OF_POLLED_WAITS, /* a wait analysis as an ordinary user */
	EVIDENCE_OF_SWITCHES,
};

/* It leaves `execution` at 0. */
struct region_time region_split(const struct region_sum *sum, enum wait_evidence evidence,
				const struct region_harvest *harvest, struct profile *profile);
