/* Files and batches that claim far more than they hold. */
#include <sys/resource.h>

#include "core/base/memory.h"
#include "core/base/path.h"
#include "core/profile/batch.h"
#include "core/profile/facts.h"
#include "store/run_file.h"
#include "tests/unit/sketch.h"

#define MIB (1ULL << 20)

struct fixture {
	char *folder;
	char *path;
	struct profile *profile; /* of one sample */
};

static struct fixture fixture_create(void)
{
	struct fixture fixture = {.folder = text_copy(P_tmpdir "/perfboard-unit-XXXXXX"),
				  .profile = sketch_create()};

	assert_non_null(mkdtemp(fixture.folder));
	fixture.path = path_join(fixture.folder, "run.perfboard");
	sketch_add(fixture.profile, "main", 1);
	return fixture;
}

static void fixture_deinit(struct fixture *fixture)
{
	unlink(fixture->path);
	assert_int_equal(rmdir(fixture->folder), 0);
	free(fixture->folder);
	free(fixture->path);
	profile_destroy(fixture->profile);
}
DEFINE_AUTO_DEINIT(fixture)

static struct error *append(struct run_writer *writer, struct batch_encoder *encoder,
			    struct profile *profile)
{
	AUTO(buffer) struct buffer batch = {0};

	batch_encode(encoder, profile, &batch);
	return run_writer_append(writer, &batch);
}

static struct error *write_run(const struct fixture *fixture)
{
	AUTO(run_writer) struct run_writer *writer = NULL;
	AUTO(batch_encoder) struct batch_encoder encoder = {0};

	unlink(fixture->path);
	TRY(run_writer_create(fixture->path, RUN_SURVIVES_KILL, &writer));
	return append(writer, &encoder, fixture->profile);
}

static struct error *load(const struct fixture *fixture, uint64_t limit_bytes)
{
	AUTO(profile) struct profile *profile = NULL;

	return run_file_load_within(fixture->path, limit_bytes, &profile);
}

static struct error *write_and_load(const struct fixture *fixture)
{
	TRY(write_run(fixture));
	return load(fixture, 0);
}

static void change_file(const struct fixture *fixture, const char *sql)
{
	AUTO(database) sqlite3 *database = NULL;

	assert_succeeds(database_open(fixture->path, SQLITE_OPEN_READWRITE, &database));
	sqlite3_db_config(database, SQLITE_DBCONFIG_DEFENSIVE, 0, NULL);
	assert_succeeds(database_execute(database, sql));
}

static void repeat_sample(struct profile *profile, size_t count)
{
	while (profile->samples.count < count)
		VECTOR_PUSH(&profile->samples, profile->samples.items[0]);
}

/* Leaves `copies` chunks of 100,000 equal samples, which start at row `first_row` (of `n`). */
static void write_equal_samples(const struct fixture *fixture, int copies, const char *first_row)
{
	AUTO_FREE char *sql = text_format(
		"WITH RECURSIVE copies (n) AS (SELECT 1 UNION SELECT n + 1 FROM copies LIMIT %d)"
		" INSERT INTO chunks SELECT NULL, 0, table_name, %s, row_count, data"
		" FROM copies, chunks WHERE table_name = 'samples'",
		copies - 1, first_row);

	repeat_sample(fixture->profile, 100000);
	assert_succeeds(write_run(fixture));
	change_file(fixture, sql);
}

static long peak_memory_kb(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_maxrss;
}

static void gigabytes_of_rows_are_refused_before_any_is_unpacked(void **state UNUSED)
{
	AUTO(fixture) struct fixture fixture = fixture_create();

	write_equal_samples(&fixture, 2000, "n * row_count");

	long before_kb = peak_memory_kb();

	assert_fails(load(&fixture, 0), ERROR_TOO_LARGE, "would unpack to 9155 MiB");
	assert_in_range(peak_memory_kb() - before_kb, 0, 32 * 1024);
}

static void restating_rows_for_ever_is_refused(void **state UNUSED)
{
	AUTO(fixture) struct fixture fixture = fixture_create();

	write_equal_samples(&fixture, 2000, "0");
	assert_fails(load(&fixture, 0), ERROR_TOO_LARGE, "would unpack");
}

static void six_million_equal_samples_load_unless_memory_is_limited(void **state UNUSED)
{
	AUTO(fixture) struct fixture fixture = fixture_create();

	write_equal_samples(&fixture, 60, "n * row_count");
	assert_fails(load(&fixture, 274 * MIB), ERROR_TOO_LARGE, "275 MiB of memory");
	assert_succeeds(load(&fixture, 275 * MIB));
}

static void a_batch_past_the_limit_leaves_the_run_as_it_was(void **state UNUSED)
{
	AUTO(fixture) struct fixture fixture = fixture_create();
	AUTO(run_writer) struct run_writer *writer = NULL;
	AUTO(batch_encoder) struct batch_encoder encoder = {0};

	assert_succeeds(run_writer_create(fixture.path, RUN_SURVIVES_KILL, &writer));
	run_writer_limit_memory(writer, MIB);
	repeat_sample(fixture.profile, 20000);
	assert_succeeds(append(writer, &encoder, fixture.profile));
	sketch_add(fixture.profile, "main", 1);
	repeat_sample(fixture.profile, 20000);
	assert_fails(append(writer, &encoder, fixture.profile), ERROR_TOO_LARGE, "limit is 1 MiB");
	assert_succeeds(load(&fixture, MIB));
}

static void a_batch_of_countless_chunks_is_refused(void **state UNUSED)
{
	AUTO(buffer) struct buffer bytes = {0};
	AUTO(batch) struct batch batch = {0};

	buffer_append(&bytes, "\0\2{}", 4);
	for (int i = 0; i <= BATCH_CHUNK_LIMIT; i++)
		buffer_append(&bytes, "\0\0\0\0", 4);
	assert_fails(batch_parse(&bytes, &batch), ERROR_TOO_LARGE, "4096 chunks");
}

static void a_stack_may_be_as_deep_as_the_limit_and_no_deeper(void **state UNUSED)
{
	AUTO(fixture) struct fixture fixture = fixture_create();
	struct profile *profile = fixture.profile;

	for (uint32_t i = 1; i < PROFILE_STACK_DEPTH_LIMIT; i++)
		VECTOR_PUSH(&profile->stacks, (struct stack){0, i - 1});
	assert_succeeds(write_and_load(&fixture));
	VECTOR_PUSH(&profile->stacks, (struct stack){0, PROFILE_STACK_DEPTH_LIMIT - 1});
	assert_fails(write_and_load(&fixture), ERROR_CORRUPT, "65536 levels");
}

static void inlining_cannot_multiply_the_stacks(void **state UNUSED)
{
	AUTO(fixture) struct fixture fixture = fixture_create();
	struct profile *profile = fixture.profile;

	for (uint32_t i = 1; i < 1000; i++)
		VECTOR_PUSH(&profile->frames, (struct frame){0, NO_INDEX, i, i - 1});
	profile->locations.items[0].frame = 999;
	for (uint32_t i = 0; i < 200000; i++)
		VECTOR_PUSH(&profile->stacks, (struct stack){0, NO_INDEX});
	assert_fails(write_and_load(&fixture), ERROR_TOO_LARGE, "would unpack");
}

static char *long_text(size_t size)
{
	return memset(NEW_ARRAY(char, size + 1), 'x', size);
}

static void one_long_name_cannot_be_spelled_countless_times(void **state UNUSED)
{
	AUTO(fixture) struct fixture fixture = fixture_create();
	AUTO_FREE char *name = long_text(PROFILE_STRING_LIMIT_BYTES);
	struct profile *profile = fixture.profile;

	profile->functions.items[0].name = profile_intern(profile, name);
	assert_succeeds(write_and_load(&fixture));
	for (int i = 0; i < 5000; i++)
		VECTOR_PUSH(&profile->functions, profile->functions.items[0]);
	assert_fails(write_and_load(&fixture), ERROR_TOO_LARGE, "would unpack");
}

static void huge_sources_facts_and_lists_are_refused(void **state UNUSED)
{
	AUTO(fixture) struct fixture fixture = fixture_create();
	AUTO_FREE char *text = long_text(PROFILE_BLOB_LIMIT_BYTES + 1);
	struct profile *profile = fixture.profile;

	sketch_add(profile, "main|app.c", 1);
	sketch_set_source(profile, "app.c", SOURCE_TEXT_FOUND, text);
	assert_fails(write_and_load(&fixture), ERROR_TOO_LARGE, "sources is over the limit of 16");

	change_file(&fixture, "INSERT INTO facts VALUES ('long', printf('%.3000000c', '1'))");
	assert_fails(load(&fixture, 0), ERROR_TOO_LARGE, "256 facts and 2 MiB");
	json_set_text(profile->facts, "long", text);
	assert_fails(write_run(&fixture), ERROR_TOO_LARGE, "256 facts and 2 MiB");

	json_object_del(profile->facts, "long");
	VECTOR_RESIZE(&profile->metrics, 9);
	assert_fails(write_and_load(&fixture), ERROR_TOO_LARGE, "8 metrics of the same");
	VECTOR_RESIZE(&profile->metrics, 257);
	assert_fails(write_run(&fixture), ERROR_TOO_LARGE, "256 metrics");
}

static void facts_of_the_wrong_type_are_dropped(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();

	sketch_set_fact(profile, "run",
			"{'target': {'type': 'img'}, 'name': 'app', 'started_at': '1'}");
	sketch_set_fact(profile, "task", "{'command': ['app'], 'pids': [[1]], 'unit': null}");
	facts_drop_malformed(profile->facts);
	assert_json(profile->facts, "run", "{'name': 'app'}");
	assert_json(profile->facts, "task", "{'command': ['app'], 'unit': null}");
}

static void an_inverted_tree_stops_early_in_a_deep_recursion(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();
	AUTO_JSON json_t *tree = NULL;

	sketch_add(profile, "main", 1);
	repeat_sample(profile, PROFILE_STACK_DEPTH_LIMIT);
	for (uint32_t i = 1; i < PROFILE_STACK_DEPTH_LIMIT; i++)
		profile->samples.items[i].stack =
			(uint32_t)VECTOR_PUSH(&profile->stacks, (struct stack){0, i - 1});
	assert_succeeds(query_tree(profile, &(struct tree_request){.shape.inverted = "1"}, &tree));

	const json_t *omitted = json_object_get(json_object_get(tree, "nodes"), "omitted");

	assert_in_range(json_array_size(omitted), 100, 1000);
	assert_int_equal(json_integer_value(json_array_get(omitted, json_array_size(omitted) - 1)),
			 1);
}

static void a_schema_runs_nothing(void **state UNUSED)
{
	static const struct {
		const char *sql;
		const char *message;
	} schemas[] = {
		{"DROP TABLE facts; CREATE VIEW facts (name, value) AS WITH RECURSIVE n (i) AS"
		 " (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i), 1 FROM n",
		 "damaged"},
		{"DROP TABLE facts; CREATE TABLE facts (name, value AS (zeroblob(100000000)))",
		 "computed column"},
		{"DROP TABLE facts; PRAGMA writable_schema = ON; INSERT INTO sqlite_master VALUES"
		 " ('table', 'facts', 'facts', 0,"
		 "  'CREATE VIRTUAL TABLE facts USING fts5 (name, value)')",
		 "damaged"},
		{"PRAGMA writable_schema = ON; WITH RECURSIVE n (i) AS"
		 " (SELECT 1 UNION SELECT i + 1 FROM n LIMIT 5000) INSERT INTO sqlite_master"
		 " SELECT 'view', 'v' || i, 'v' || i, 0, 'CREATE VIEW v' || i || ' AS SELECT 1' "
		 "FROM n",
		 "schema is far larger"},
		{"PRAGMA writable_schema = ON; UPDATE sqlite_master"
		 " SET sql = sql || printf('%.100000c', ' ')",
		 "schema is far larger"},
		{"ALTER TABLE chunks RENAME TO old;"
		 " CREATE TABLE chunks AS SELECT * FROM old ORDER BY id DESC",
		 "damaged"},
	};

	for (size_t i = 0; i < ARRAY_LENGTH(schemas); i++) {
		AUTO(fixture) struct fixture fixture = fixture_create();

		assert_succeeds(write_run(&fixture));
		change_file(&fixture, schemas[i].sql);
		assert_fails(load(&fixture, 0), ERROR_CORRUPT, schemas[i].message);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(gigabytes_of_rows_are_refused_before_any_is_unpacked),
		cmocka_unit_test(restating_rows_for_ever_is_refused),
		cmocka_unit_test(six_million_equal_samples_load_unless_memory_is_limited),
		cmocka_unit_test(a_batch_past_the_limit_leaves_the_run_as_it_was),
		cmocka_unit_test(a_batch_of_countless_chunks_is_refused),
		cmocka_unit_test(a_stack_may_be_as_deep_as_the_limit_and_no_deeper),
		cmocka_unit_test(inlining_cannot_multiply_the_stacks),
		cmocka_unit_test(one_long_name_cannot_be_spelled_countless_times),
		cmocka_unit_test(huge_sources_facts_and_lists_are_refused),
		cmocka_unit_test(facts_of_the_wrong_type_are_dropped),
		cmocka_unit_test(an_inverted_tree_stops_early_in_a_deep_recursion),
		cmocka_unit_test(a_schema_runs_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
