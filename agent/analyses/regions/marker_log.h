/* The records in one thread's lane. The program may write anything there, at any time. */
#pragma once

#include "agent/analyses/regions/marker_channel.h"

enum stamp_count {
	STAMP_MINOR_FAULTS,
	STAMP_MAJOR_FAULTS,
	STAMP_VOLUNTARY_SWITCHES,
	STAMP_INVOLUNTARY_SWITCHES,
	STAMP_COUNT
};

/* What a thread has used so far, by the scheduler's books. The counts wrap around. */
struct thread_stamp {
	int64_t time_ns;
	int64_t cpu_ns;
	uint32_t counts[STAMP_COUNT];
};

struct marker {
	uint32_t kind; /* PERFBOARD_BEGIN, PERFBOARD_END or PERFBOARD_RESUME */
	bool pauses;
	struct thread_stamp stamp;
	uint32_t name_size;
	char name[PERFBOARD_NAME_BYTES]; /* without a NUL */
};

/* Reads the record at *position and moves past it. False unless a whole one lies before `head`. */
bool marker_log_read(const uint64_t log[PERFBOARD_LOG_WORDS], uint32_t *position, uint32_t head,
		     struct marker *out);
