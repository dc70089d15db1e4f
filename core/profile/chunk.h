/* Consecutive rows of one table, stored by column and compressed. See docs/run-file.md. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/cursor.h"
#include "core/profile/schema.h"

/* The most that one chunk may hold once it is decompressed. */
#define CHUNK_LIMIT_BYTES (128U << 20)

/* A view of a chunk; the bytes are borrowed. */
struct chunk {
	struct cursor table_name;
	uint64_t
		first_row; /* below the table's row count, the chunk restates the rows from there */
	uint64_t row_count;
	struct cursor data;
};

/* Appends the data of a chunk of `count` rows, starting at index `first` of the table's vector. */
void chunk_encode(const struct profile *profile, const struct table *table, size_t first,
		  size_t count, struct buffer *out);

/* NULL for a table that this version does not know. */
const struct table *chunk_table(const struct chunk *chunk);

/* Checks the header of a known table's chunk, and gives its size without unpacking it. */
struct error *chunk_measure(const struct chunk *chunk, uint64_t rows_before,
			    size_t *unpacked_bytes);

/*
 * Puts a chunk's rows into the profile. Unknown tables and columns are skipped, and columns that
 * it lacks are left empty. Links are not checked: call profile_validate() after the last chunk.
 * It allocates whatever the chunk claims, so pass untrusted ones through run_cost.h first.
 */
struct error *chunk_apply(const struct chunk *chunk, struct profile *profile);
