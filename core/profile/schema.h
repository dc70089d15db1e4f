/*
 * The profile's tables and columns as data. Encoding, decoding and validation are driven by it,
 * so a new column or table needs one line here. Names are part of the run file format.
 */
#pragma once

#include "core/profile/profile.h"

enum table_id {
	TABLE_STRINGS,
	TABLE_METRICS,
	TABLE_MODULES,
	TABLE_FILES,
	TABLE_SOURCES,
	TABLE_FUNCTIONS,
	TABLE_FRAMES,
	TABLE_LOCATIONS,
	TABLE_STACKS,
	TABLE_CODE,
	TABLE_CODE_LINES,
	TABLE_CODE_LABELS,
	TABLE_EXECUTIONS,
	TABLE_THREADS,
	TABLE_LABEL_SETS,
	TABLE_COUNTERS,
	TABLE_SAMPLES,
	TABLE_THREAD_TIMES,
	TABLE_SERIES,
	TABLE_READINGS,
	TABLE_PROCESSES,
	TABLE_EVENT_COUNTS,
	TABLE_REGIONS,
	TABLE_ACCESSES,
	TABLE_PATTERNS,
	TABLE_COUNT
};

enum column_type {
	COLUMN_U32,	      /* any value */
	COLUMN_ENUM,	      /* 32 bits, below `bound` */
	COLUMN_LINK,	      /* a row of table `bound` */
	COLUMN_OPTIONAL_LINK, /* the same, or NO_INDEX */
	COLUMN_CHAIN,	      /* an earlier row of the same table, or NO_INDEX */
	COLUMN_I64,	      /* 64 bits, signed or not */
	COLUMN_REAL,	      /* a finite double */
	COLUMN_BLOB,	      /* of at most `bound` bytes */
};

struct column {
	const char *name;
	size_t offset;
	enum column_type type;
	uint32_t bound;
	bool is_rising; /* neighbours are close, so their differences pack better */
};

struct table {
	const char *name;
	size_t offset; /* of its vector in struct profile */
	size_t row_size;
	const struct column *columns;
	size_t column_count;
	bool is_bulk; /* nothing links to its rows, so a writer can let go of those it has sent */
};

extern const struct table profile_tables[TABLE_COUNT];

static inline struct any_vector *table_rows(const struct table *table,
					    const struct profile *profile)
{
	return (struct any_vector *)((const char *)profile + table->offset);
}

static inline void *table_cell(const struct table *table, const struct any_vector *rows, size_t row,
			       const struct column *column)
{
	return (char *)rows->items + row * table->row_size + column->offset;
}

/* Drops the rows from `count` on, with the blobs that they own. */
void table_truncate(const struct table *table, struct profile *profile, size_t count);
