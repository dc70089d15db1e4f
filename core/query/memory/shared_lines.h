/* The cache lines that threads fight over. docs/memory.md has the method. */
#pragma once

#include "core/query/weighing.h"

#define LINE_LIMIT_BYTES 256

enum sharing_kind {
	SHARING_FALSE,
	SHARING_TRUE,
	SHARING_MIXED,
	SHARING_UNCLEAR, /* the hardware saw the line move, but no sample shows who wrote to it */
	SHARING_KIND_COUNT
};

extern const char *const sharing_kind_names[SHARING_KIND_COUNT];

struct line_access {
	uint64_t key; /* for sorting */
	const struct data_access *row;
};

struct shared_line {
	uint64_t address;
	const struct line_access *accesses; /* in order of time */
	size_t access_count;

	enum sharing_kind kind;
	struct amount contended; /* CPU time in accesses that met another thread's */
	size_t overlaps;	 /* times that one thread used it in the midst of another's use */
	size_t false_overlaps;	 /* of those, on other bytes */
	size_t hitm;		 /* loads that the hardware saw take it from another core */
	double hitm_cycles;
};

struct shared_lines {
	VECTOR(struct shared_line) lines; /* the costliest first */
	VECTOR(struct line_access) accesses;
	uint32_t line_bytes;
	size_t addressed_samples; /* of the timer */
	size_t hardware_samples;
	double hardware_cycles;
};

/* Fills zeroed `out` from the accesses that the filter takes. It borrows the filter's run. */
void shared_lines_find(const struct filter *filter, struct shared_lines *out);
void shared_lines_deinit(struct shared_lines *lines);
DEFINE_AUTO_DEINIT(shared_lines)

/* Of the machine that the run was recorded on. */
uint32_t profile_line_bytes(const struct profile *profile);

bool filter_takes_access(const struct filter *filter, const struct data_access *access);

/* Its bytes in a line, from `start` up to `end`. One of unknown size has its first byte. */
struct byte_range {
	uint32_t start;
	uint32_t end;
};

static inline struct byte_range access_range(const struct data_access *access, uint32_t line_bytes)
{
	uint32_t start = (uint32_t)(access->address % line_bytes);

	return (struct byte_range){start, start + MIN(MAX(access->size, 1), line_bytes - start)};
}
