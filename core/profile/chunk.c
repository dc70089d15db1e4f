#include "core/profile/chunk.h"

#include <zstd.h>

#include "core/base/memory.h"

enum {
	COMPRESSION_LEVEL = 1
};

enum encoding {
	ENCODING_VALUES,
	ENCODING_DIFFERENCES,
	ENCODING_BLOBS
};

static bool is_wide(const struct column *column)
{
	return column->type == COLUMN_I64 || column->type == COLUMN_REAL;
}

/* 32-bit cells are read as signed, which makes NO_INDEX the one-byte number -1. */
static uint64_t cell_load(const struct column *column, const void *cell)
{
	uint64_t wide = 0;

	if (!is_wide(column))
		return (uint64_t)(int64_t)(*(const int32_t *)cell);
	memcpy(&wide, cell, sizeof(wide));
	return wide;
}

static void cell_store(const struct column *column, void *cell, uint64_t value)
{
	if (is_wide(column))
		memcpy(cell, &value, sizeof(value));
	else
		*(uint32_t *)cell = (uint32_t)value;
}

static uint64_t zigzag_encode(uint64_t value)
{
	return value << 1 ^ (0 - (value >> 63));
}

static uint64_t zigzag_decode(uint64_t value)
{
	return value >> 1 ^ (0 - (value & 1));
}

static enum encoding encoding_of(const struct column *column)
{
	if (column->type == COLUMN_BLOB)
		return ENCODING_BLOBS;
	return column->is_rising ? ENCODING_DIFFERENCES : ENCODING_VALUES;
}

static void encode_column(const struct table *table, const struct any_vector *rows,
			  const struct column *column, struct buffer *out)
{
	AUTO(buffer) struct buffer cells = {0};
	uint64_t previous = 0;

	for (size_t row = 0; row < rows->count; row++) {
		const void *cell = table_cell(table, rows, row, column);

		if (column->type == COLUMN_BLOB) {
			const struct blob *blob = cell;

			buffer_append_sized(&cells, blob->bytes, blob->size);
			continue;
		}

		uint64_t value = cell_load(column, cell);

		buffer_append_uleb(&cells, zigzag_encode(value - previous));
		previous = column->is_rising ? value : 0;
	}
	buffer_append_sized(out, column->name, strlen(column->name));
	buffer_append_uleb(out, encoding_of(column));
	buffer_append_sized(out, cells.bytes, cells.size);
}

void chunk_encode(const struct profile *profile, const struct table *table, size_t first,
		  size_t count, struct buffer *out)
{
	AUTO(buffer) struct buffer raw = {0};
	const struct any_vector rows = {
		.items = (char *)table_rows(table, profile)->items + first * table->row_size,
		.count = count,
	};

	for (size_t i = 0; i < table->column_count; i++)
		encode_column(table, &rows, &table->columns[i], &raw);

	ZSTD_CCtx *context = ZSTD_createCCtx();
	size_t room = ZSTD_compressBound(raw.size);

	ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
	ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);

	size_t size = ZSTD_compress2(context, buffer_reserve(out, room), room, raw.bytes, raw.size);

	ZSTD_freeCCtx(context);
	/* With room for the bound, only a lack of memory can fail. */
	if (ZSTD_isError(size))
		abort();
	buffer_set_size(out, out->size + size);
}

static struct error *damaged(const struct table *table, const char *fault)
{
	return error_create(ERROR_CORRUPT, "Record the run again, or restore the file from a copy.",
			    "The run is damaged: a chunk of %s %s", table->name, fault);
}

const struct table *chunk_table(const struct chunk *chunk)
{
	for (size_t i = 0; i < TABLE_COUNT; i++) {
		if (cursor_equals(&chunk->table_name, profile_tables[i].name))
			return &profile_tables[i];
	}
	return NULL;
}

struct error *chunk_measure(const struct chunk *chunk, uint64_t rows_before, size_t *unpacked_bytes)
{
	unsigned long long size = ZSTD_getFrameContentSize(chunk->data.next, chunk->data.left);

	if (size > CHUNK_LIMIT_BYTES)
		return damaged(chunk_table(chunk), "has no valid size");
	/* Each cell takes a byte at least. */
	if (chunk->row_count == 0 || chunk->row_count > size || chunk->first_row > rows_before ||
	    chunk->first_row + chunk->row_count >= NO_INDEX)
		return damaged(chunk_table(chunk), "has rows out of range");
	*unpacked_bytes = size;
	return NULL;
}

static struct error *decompress(const struct chunk *chunk, const struct table *table, size_t size,
				struct buffer *raw)
{
	if (ZSTD_decompress(buffer_reserve(raw, size), size, chunk->data.next, chunk->data.left) !=
	    size)
		return damaged(table, "cannot be decompressed");
	buffer_set_size(raw, size);
	return NULL;
}

static bool decode_column(const struct table *table, const struct any_vector *rows,
			  const struct column *column, uint64_t encoding, struct cursor cells)
{
	uint64_t previous = 0;

	if (encoding > ENCODING_BLOBS ||
	    (encoding == ENCODING_BLOBS) != (column->type == COLUMN_BLOB))
		return false;
	for (size_t row = 0; row < rows->count && !cells.failed; row++) {
		void *cell = table_cell(table, rows, row, column);

		if (encoding == ENCODING_BLOBS) {
			struct cursor bytes = cursor_sized(&cells);
			struct blob *blob = cell;

			text_replace(&blob->bytes, memory_copy(bytes.next, bytes.left));
			blob->size = bytes.left;
			continue;
		}

		uint64_t value = previous + zigzag_decode(cursor_uleb(&cells));

		cell_store(column, cell, value);
		previous = encoding == ENCODING_DIFFERENCES ? value : 0;
	}
	return !cells.failed && cells.left == 0;
}

/* Finds a column among those of a chunk and decodes it. One that is absent is left empty. */
static bool fill_column(const struct table *table, const struct any_vector *rows,
			const struct column *column, struct cursor columns)
{
	while (columns.left) {
		struct cursor name = cursor_sized(&columns);
		uint64_t encoding = cursor_uleb(&columns);
		struct cursor cells = cursor_sized(&columns);

		if (columns.failed)
			return false;
		if (cursor_equals(&name, column->name))
			return decode_column(table, rows, column, encoding, cells);
	}
	if (column->type == COLUMN_OPTIONAL_LINK || column->type == COLUMN_CHAIN) {
		for (size_t row = 0; row < rows->count; row++)
			cell_store(column, table_cell(table, rows, row, column), NO_INDEX);
	}
	return true;
}

static struct error *apply_to_table(const struct chunk *chunk, const struct table *table,
				    struct profile *profile)
{
	AUTO(buffer) struct buffer raw = {0};
	struct any_vector *rows = table_rows(table, profile);
	size_t size = 0;

	TRY(chunk_measure(chunk, rows->count, &size));
	TRY(decompress(chunk, table, size, &raw));
	table_truncate(table, profile, chunk->first_row);
	any_vector_resize(rows, chunk->first_row + chunk->row_count, table->row_size);

	const struct any_vector added = {
		.items = (char *)rows->items + chunk->first_row * table->row_size,
		.count = chunk->row_count,
	};

	for (size_t i = 0; i < table->column_count; i++) {
		if (!fill_column(table, &added, &table->columns[i],
				 cursor_over(raw.bytes, raw.size)))
			return damaged(table, "has a malformed column");
	}
	return NULL;
}

struct error *chunk_apply(const struct chunk *chunk, struct profile *profile)
{
	const struct table *table = chunk_table(chunk);

	return table ? apply_to_table(chunk, table, profile) : NULL;
}
