/* The records of a perf.data file, parsed and in the order of their times. */
#pragma once

#include "agent/import/perf_file.h"
#include "agent/perf/record.h"

struct queued_record {
	uint64_t time_ns;
	const uint8_t *bytes;
};

/* Set the first three members, and leave the rest zero. */
struct perf_stream {
	const struct perf_file *file;
	struct input *input;
	struct cursor rest;

	VECTOR(struct queued_record) queue;
	size_t next;
	size_t ready; /* no record that is still to be read comes before these */
	uint64_t latest_ns;
	uint64_t latest_before_round_ns;

	uint64_t skipped_records;
	uint64_t damaged_samples; /* malformed, or of an event that the file does not list */
	uint64_t lost_samples;	  /* as totalled for each event; RECORD_LOST_SAMPLES has them too */
};

/* Gives the record's place among the file's events too. Returns false at the end. */
bool perf_stream_next(struct perf_stream *stream, struct perf_record *out, uint32_t *event);

void perf_stream_deinit(struct perf_stream *stream);
