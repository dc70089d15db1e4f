#include "core/profile/batch.h"

#include "core/profile/run_cost.h"

/* Far enough below CHUNK_LIMIT_BYTES to leave room for the largest single row. */
#define CHUNK_TARGET_BYTES (16U << 20)
#define SAME_VERSION_REMEDY "Run the same version of Perfboard everywhere."

struct error *batch_parse(const struct buffer *bytes, struct batch *out)
{
	struct cursor cursor = cursor_over(buffer_text(bytes), bytes->size);

	out->number = cursor_uleb(&cursor);

	struct cursor facts = cursor_sized(&cursor);

	TRY(run_cost_check_facts(0, facts.left));
	out->facts = json_loadb((const char *)facts.next, facts.left, 0, NULL);
	TRY(run_cost_check_facts(json_object_size(out->facts), facts.left));
	while (cursor.left) {
		struct chunk chunk = {0};

		if (out->chunks.count == BATCH_CHUNK_LIMIT)
			return error_create(ERROR_TOO_LARGE, SAME_VERSION_REMEDY,
					    "A batch has more than %d chunks", BATCH_CHUNK_LIMIT);
		chunk.table_name = cursor_sized(&cursor);
		chunk.first_row = cursor_uleb(&cursor);
		chunk.row_count = cursor_uleb(&cursor);
		chunk.data = cursor_sized(&cursor);
		VECTOR_PUSH(&out->chunks, chunk);
	}
	if (cursor.failed || !json_is_object(out->facts))
		return error_create(ERROR_CORRUPT, SAME_VERSION_REMEDY,
				    "A batch of samples is malformed");
	return NULL;
}

void batch_deinit(struct batch *batch)
{
	json_decref(TAKE(batch->facts));
	vector_deinit(&batch->chunks);
}

static void encode_facts(struct batch_encoder *encoder, json_t *facts, struct buffer *out)
{
	AUTO_JSON json_t *changed = json_object();
	const char *name;
	json_t *value;

	json_object_foreach(facts, name, value) {
		if (!json_equal(value, json_object_get(encoder->sent_facts, name)))
			json_object_set(changed, name, value);
	}
	json_decref(encoder->sent_facts);
	encoder->sent_facts = json_deep_copy(facts);

	AUTO_FREE char *text = json_dumps(changed, JSON_COMPACT);

	buffer_append_sized(out, text, strlen(text));
}

/* How many rows from `first` make one chunk. */
static size_t rows_that_fit(const struct table *table, const struct any_vector *rows, size_t first)
{
	size_t size = 0;
	size_t row = first;

	for (; row < rows->count && size < CHUNK_TARGET_BYTES; row++) {
		size += table->row_size;
		for (size_t i = 0; i < table->column_count; i++) {
			const struct column *column = &table->columns[i];

			if (column->type == COLUMN_BLOB)
				size += ((struct blob *)table_cell(table, rows, row, column))->size;
		}
	}
	return row - first;
}

static void encode_table(const struct table *table, struct profile *profile, size_t *sent_rows,
			 struct buffer *out)
{
	const struct any_vector *rows = table_rows(table, profile);

	for (size_t next = table->is_bulk ? 0 : *sent_rows; next < rows->count;) {
		AUTO(buffer) struct buffer data = {0};
		size_t count = rows_that_fit(table, rows, next);

		chunk_encode(profile, table, next, count, &data);
		buffer_append_sized(out, table->name, strlen(table->name));
		buffer_append_uleb(out, *sent_rows);
		buffer_append_uleb(out, count);
		buffer_append_sized(out, data.bytes, data.size);
		*sent_rows += count;
		next += count;
	}
	if (table->is_bulk)
		table_truncate(table, profile, 0);
}

void batch_encode(struct batch_encoder *encoder, struct profile *profile, struct buffer *out)
{
	buffer_append_uleb(out, encoder->next_number++);
	encode_facts(encoder, profile->facts, out);
	for (size_t i = 0; i < TABLE_COUNT; i++)
		encode_table(&profile_tables[i], profile, &encoder->sent_rows[i], out);
}

void batch_restate(struct batch_encoder *encoder, enum table_id table, size_t row)
{
	if (row < encoder->sent_rows[table])
		encoder->sent_rows[table] = row;
}

void batch_encoder_deinit(struct batch_encoder *encoder)
{
	json_decref(TAKE(encoder->sent_facts));
}
