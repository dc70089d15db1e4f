/* Profiles through batches and chunks, whole and damaged. */
#include "core/profile/batch.h"

#include <zstd.h>

#include "core/base/memory.h"
#include "core/query/compare/compare.h"
#include "tests/unit/sketch.h"

static struct error *apply_batch(const struct buffer *bytes, struct profile *profile)
{
	AUTO(batch) struct batch batch = {0};

	TRY(batch_parse(bytes, &batch));
	json_object_update(profile->facts, batch.facts);
	VECTOR_EACH(chunk, &batch.chunks)
		TRY(chunk_apply(chunk, profile));
	return profile_validate(profile);
}

static void send_batch(struct batch_encoder *encoder, struct profile *from, struct profile *to)
{
	AUTO(buffer) struct buffer bytes = {0};

	batch_encode(encoder, from, &bytes);
	assert_succeeds(apply_batch(&bytes, to));
}

static void assert_same_table(const struct table *table, const struct profile *left,
			      const struct profile *right)
{
	const struct any_vector *left_rows = table_rows(table, left);
	const struct any_vector *right_rows = table_rows(table, right);

	assert_int_equal(left_rows->count, right_rows->count);
	for (size_t i = 0; i < left_rows->count * table->column_count; i++) {
		const struct column *column = &table->columns[i % table->column_count];
		const void *one = table_cell(table, left_rows, i / table->column_count, column);
		const void *other = table_cell(table, right_rows, i / table->column_count, column);
		bool is_wide = column->type == COLUMN_I64 || column->type == COLUMN_REAL;

		if (column->type == COLUMN_BLOB)
			assert_string_equal(((const struct blob *)one)->bytes,
					    ((const struct blob *)other)->bytes);
		else
			assert_memory_equal(one, other, is_wide ? 8 : 4);
	}
}

static struct profile *awkward_profile(uint64_t seed)
{
	struct profile *profile = sketch_random(&seed);

	profile->metrics.items[0].scale = 1.0 / 3;
	profile->locations.items[0].address = UINT64_MAX;
	profile->samples.items[0].weight = INT64_MIN;
	profile->samples.items[0].time_ns = -1;
	profile->threads.items[0].tid = 0x80000000;
	sketch_set_source(profile, "app.c", SOURCE_TEXT_NEWER, "caf\xe9\r\n");
	return profile;
}

static void every_cell_survives_a_batch(void **state UNUSED)
{
	for (uint64_t seed = 0; seed < 30; seed++) {
		AUTO(profile) struct profile *original = awkward_profile(seed);
		AUTO(profile) struct profile *sent = awkward_profile(seed);
		AUTO(profile) struct profile *received = profile_create();
		AUTO(batch_encoder) struct batch_encoder encoder = {0};

		send_batch(&encoder, sent, received);
		assert_int_equal(sent->samples.count, 0);
		for (size_t i = 0; i < TABLE_COUNT; i++)
			assert_same_table(&profile_tables[i], original, received);
	}
}

static void later_batches_add_rows_and_restate_changed_ones(void **state UNUSED)
{
	AUTO(profile) struct profile *sent = sketch_create();
	AUTO(profile) struct profile *received = profile_create();
	AUTO(batch_encoder) struct batch_encoder encoder = {0};

	sketch_add(sent, "main > work|work.c", 2);
	sketch_set_fact(sent, "quality", "{'lost_samples': 0}");
	send_batch(&encoder, sent, received);

	sketch_add(sent, "main > other", 3);
	sent->modules.items[0].names = NAMES_SYMBOLS;
	json_set_integer(json_object_get(sent->facts, "quality"), "lost_samples", 7);
	batch_restate(&encoder, TABLE_EXECUTIONS, 0);
	batch_restate(&encoder, TABLE_MODULES, 0);
	send_batch(&encoder, sent, received);

	assert_int_equal(received->samples.count, 5);
	assert_json(received->facts, "quality.lost_samples", "7");
	for (size_t i = 0; i < TABLE_COUNT; i++) {
		if (!profile_tables[i].is_bulk)
			assert_same_table(&profile_tables[i], sent, received);
	}
}

static void links_out_of_range_are_refused(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();

	sketch_add(profile, "main > work", 1);
	profile->stacks.items[0].parent = 1;
	assert_fails(profile_validate(profile), ERROR_CORRUPT, "stacks.parent");
	profile->stacks.items[0].parent = NO_INDEX;
	profile->samples.items[0].stack = NO_INDEX;
	assert_fails(profile_validate(profile), ERROR_CORRUPT, "samples.stack");
}

/* Whatever passes validation must be safe to query. */
static bool is_accepted(struct error *error, const struct profile *profile)
{
	AUTO_JSON json_t *comparison = NULL;

	if (error) {
		assert_fails(error, ERROR_CORRUPT, "");
		return false;
	}
	assert_succeeds(query_compare(profile, profile, &(struct compare_request){0}, &comparison));
	for (uint32_t i = 0; i < profile->functions.count; i++) {
		AUTO_JSON json_t *source = NULL;

		assert_succeeds(
			query_source(profile, &(struct source_request){.function = i}, &source));
	}
	return true;
}

static void a_damaged_batch_is_refused_or_harmless(void **state UNUSED)
{
	AUTO(profile) struct profile *sent = awkward_profile(1);
	AUTO(batch_encoder) struct batch_encoder encoder = {0};
	AUTO(buffer) struct buffer bytes = {0};
	size_t accepted = 0;

	batch_encode(&encoder, sent, &bytes);
	for (size_t at = 0; at < bytes.size; at++) {
		AUTO(profile) struct profile *cut = profile_create();
		AUTO(profile) struct profile *flipped = profile_create();

		accepted += is_accepted(apply_batch(&(struct buffer){bytes.bytes, at}, cut), cut);
		bytes.bytes[at] ^= 0x10;
		accepted += is_accepted(apply_batch(&bytes, flipped), flipped);
		bytes.bytes[at] ^= 0x10;
	}
	assert_in_range(accepted, 1, bytes.size / 4);
}

/* Changes a byte of a table's cells, behind a valid compressed frame, and applies that. */
static struct error *apply_changed_table(struct profile *profile, const struct table *table,
					 uint64_t *seed)
{
	AUTO(buffer) struct buffer data = {0};
	size_t count = table_rows(table, profile)->count;

	if (count == 0)
		return NULL;
	chunk_encode(profile, table, 0, count, &data);

	size_t size = ZSTD_getFrameContentSize(data.bytes, data.size);
	size_t room = ZSTD_compressBound(size);
	AUTO_FREE uint8_t *cells = NEW_ARRAY(uint8_t, size);
	AUTO_FREE uint8_t *frame = NEW_ARRAY(uint8_t, room);

	assert_int_equal(ZSTD_decompress(cells, size, data.bytes, data.size), size);
	cells[random_below(seed, size)] =
		(uint8_t)random_below(seed, random_below(seed, 2) ? 8 : 256);

	struct chunk chunk = {cursor_over(table->name, strlen(table->name)), 0, count,
			      cursor_over(frame, ZSTD_compress(frame, room, cells, size, 1))};

	TRY(chunk_apply(&chunk, profile));
	return profile_validate(profile);
}

static void damaged_cells_are_refused_or_harmless(void **state UNUSED)
{
	uint64_t seed = 6;
	size_t accepted = 0;

	for (size_t round = 0; round < 1500; round++) {
		AUTO(profile) struct profile *profile = sketch_random(&seed);
		const struct table *table = &profile_tables[round % TABLE_COUNT];

		accepted += is_accepted(apply_changed_table(profile, table, &seed), profile);
	}
	assert_in_range(accepted, 100, 1400);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_cell_survives_a_batch),
		cmocka_unit_test(later_batches_add_rows_and_restate_changed_ones),
		cmocka_unit_test(links_out_of_range_are_refused),
		cmocka_unit_test(a_damaged_batch_is_refused_or_harmless),
		cmocka_unit_test(damaged_cells_are_refused_or_harmless),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
