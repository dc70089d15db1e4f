/* The metrics, facts and warnings of a run that is imported from a perf.data file. */
#pragma once

#include "agent/import/imported_run.h"
#include "agent/import/perf_stream.h"
#include "agent/import/recorded_code.h"

/* NO_INDEX for an event that only carries mappings and names. */
uint32_t perf_facts_add_metric(const struct file_event *event, struct imported_run *run);

struct replay_tally {
	uint64_t samples[IMPORT_METRIC_LIMIT]; /* by metric */
	uint64_t lost_samples;
	uint64_t throttles;
	bool has_accesses;
	bool unwinds;
};

void perf_facts_write(const struct perf_stream *stream, const struct recorded_code *code,
		      const struct replay_tally *tally, struct imported_run *run);
