#include "store/run_file.h"

#include <stdio.h>
#include <sys/stat.h>

#include "core/base/file.h"
#include "core/base/path.h"
#include "core/profile/batch.h"
#include "tests/unit/sketch.h"

enum {
	BATCH_COUNT = 3
};

/* A folder of its own, and a run's batches with one sample each. */
struct fixture {
	char *folder;
	char *path;
	struct buffer batches[BATCH_COUNT];
};

static struct fixture fixture_create(void)
{
	AUTO(profile) struct profile *profile = sketch_create();
	AUTO(batch_encoder) struct batch_encoder encoder = {0};
	struct fixture fixture = {.folder = text_copy(P_tmpdir "/perfboard-unit-XXXXXX")};

	assert_non_null(mkdtemp(fixture.folder));
	fixture.path = path_join(fixture.folder, "my run?.perfboard");
	for (int i = 0; i < BATCH_COUNT; i++) {
		sketch_add(profile, "main", 1);
		json_set_integer(profile->facts, "batch", i);
		batch_encode(&encoder, profile, &fixture.batches[i]);
	}
	return fixture;
}

/* Also checks that no draft or journal was left behind. */
static void fixture_deinit(struct fixture *fixture)
{
	unlink(fixture->path);
	assert_int_equal(rmdir(fixture->folder), 0);
	free(fixture->folder);
	free(fixture->path);
	for (int i = 0; i < BATCH_COUNT; i++)
		buffer_deinit(&fixture->batches[i]);
}
DEFINE_AUTO_DEINIT(fixture)

static void write_run(const struct fixture *fixture, int batch_count)
{
	AUTO(run_writer) struct run_writer *writer = NULL;

	assert_succeeds(run_writer_create(fixture->path, RUN_SURVIVES_KILL, &writer));
	for (int i = 0; i < batch_count; i++)
		assert_succeeds(run_writer_append(writer, &fixture->batches[i]));
}

static void assert_has_batches(const struct fixture *fixture, int count)
{
	AUTO(profile) struct profile *profile = NULL;

	assert_succeeds(run_file_load(fixture->path, &profile));
	assert_int_equal(profile->samples.count, count);
	assert_int_equal(json_get_integer(profile->facts, "batch"), count - 1);
}

static void change_file(const struct fixture *fixture, const char *sql)
{
	AUTO(database) sqlite3 *database = NULL;

	assert_succeeds(database_open(fixture->path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE,
				      &database));
	assert_succeeds(database_execute(database, sql));
}

static void assert_unreadable(const char *path, enum error_kind kind, const char *message_part)
{
	struct profile *profile = NULL;

	assert_fails(run_file_load(path, &profile), kind, message_part);
}

static void assert_not_replaced(const char *path)
{
	struct run_writer *writer = NULL;

	assert_fails(run_writer_create(path, RUN_SURVIVES_KILL, &writer), ERROR_INVALID,
		     "not replaced");
}

static void a_resent_batch_counts_once_and_a_gap_is_refused(void **state UNUSED)
{
	AUTO(fixture) struct fixture fixture = fixture_create();
	AUTO(run_writer) struct run_writer *writer = NULL;

	assert_succeeds(run_writer_create(fixture.path, RUN_SURVIVES_POWER_LOSS, &writer));
	assert_false(run_writer_has_batches(writer));
	assert_succeeds(run_writer_append(writer, &fixture.batches[0]));
	assert_succeeds(run_writer_append(writer, &fixture.batches[0]));
	assert_true(run_writer_has_batches(writer));
	assert_fails(run_writer_append(writer, &fixture.batches[2]), ERROR_CONFLICT, "Batch 1");
	assert_fails(run_writer_append(writer, &(struct buffer){0}), ERROR_CORRUPT, "malformed");
	assert_has_batches(&fixture, 1);

	assert_succeeds(run_writer_append(writer, &fixture.batches[1]));
	assert_succeeds(run_writer_append(writer, &fixture.batches[2]));
	assert_has_batches(&fixture, 3);
}

static void an_old_run_is_replaced_only_by_a_first_batch(void **state UNUSED)
{
	AUTO(fixture) struct fixture fixture = fixture_create();

	write_run(&fixture, 3);
	write_run(&fixture, 0);
	assert_has_batches(&fixture, 3);
	write_run(&fixture, 1);
	assert_has_batches(&fixture, 1);
}

static void a_writer_never_adds_to_the_run_that_took_its_place(void **state UNUSED)
{
	AUTO(fixture) struct fixture fixture = fixture_create();
	AUTO(run_writer) struct run_writer *writer = NULL;

	assert_succeeds(run_writer_create(fixture.path, RUN_SURVIVES_KILL, &writer));
	assert_succeeds(run_writer_append(writer, &fixture.batches[0]));
	write_run(&fixture, 3);
	assert_fails(run_writer_append(writer, &fixture.batches[1]), ERROR_CONFLICT, "replaced");
	assert_has_batches(&fixture, 3);
}

static void a_replaced_run_keeps_its_permissions(void **state UNUSED)
{
	AUTO(fixture) struct fixture fixture = fixture_create();
	struct stat status;

	write_run(&fixture, 1);
	assert_int_equal(chmod(fixture.path, 0640), 0);
	write_run(&fixture, 1);
	assert_int_equal(stat(fixture.path, &status), 0);
	assert_int_equal(status.st_mode & ACCESSPERMS, 0640);
}

static void other_files_are_neither_read_nor_replaced(void **state UNUSED)
{
	AUTO(fixture) struct fixture fixture = fixture_create();

	assert_unreadable(fixture.path, ERROR_NOT_FOUND, "Cannot open");
	assert_unreadable(fixture.folder, ERROR_CORRUPT, "not a Perfboard run");
	assert_not_replaced(fixture.folder);

	change_file(&fixture, "CREATE TABLE accounts (name TEXT)");
	assert_unreadable(fixture.path, ERROR_CORRUPT, "not a Perfboard run");
	assert_not_replaced(fixture.path);

	FILE *notes = fopen(fixture.path, "w");

	fputs("my notes", notes);
	fclose(notes);
	assert_unreadable(fixture.path, ERROR_CORRUPT, "not a Perfboard run");
	assert_not_replaced(fixture.path);
	assert_owned_text(file_read_setting(fixture.path), "my notes");
}

static void a_newer_format_asks_for_an_upgrade_but_new_tables_do_not(void **state UNUSED)
{
	AUTO(fixture) struct fixture fixture = fixture_create();

	write_run(&fixture, 2);
	change_file(&fixture, "INSERT INTO chunks VALUES (NULL, 1, 'future', 0, 1, x'00')");
	assert_has_batches(&fixture, 2);
	change_file(&fixture, "PRAGMA user_version = 99");
	assert_unreadable(fixture.path, ERROR_UNSUPPORTED, "format 99");
	assert_not_replaced(fixture.path);
}

static void damage_is_reported(void **state UNUSED)
{
	static const char *const damages[] = {
		"UPDATE facts SET value = '{'",
		"UPDATE chunks SET data = x''",
		"UPDATE chunks SET row_count = -1",
		"UPDATE chunks SET first_row = first_row + 1",
		"DELETE FROM chunks WHERE table_name = 'stacks'",
		"DELETE FROM chunks WHERE table_name = 'samples' AND batch = 1",
		"DROP TABLE chunks",
	};
	AUTO(fixture) struct fixture fixture = fixture_create();

	for (size_t i = 0; i < ARRAY_LENGTH(damages); i++) {
		write_run(&fixture, 3);
		change_file(&fixture, damages[i]);
		assert_unreadable(fixture.path, ERROR_CORRUPT, "damaged");
	}
	write_run(&fixture, 3);
	assert_int_equal(truncate(fixture.path, 5000), 0);
	assert_unreadable(fixture.path, ERROR_CORRUPT, "damaged");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_resent_batch_counts_once_and_a_gap_is_refused),
		cmocka_unit_test(an_old_run_is_replaced_only_by_a_first_batch),
		cmocka_unit_test(a_writer_never_adds_to_the_run_that_took_its_place),
		cmocka_unit_test(a_replaced_run_keeps_its_permissions),
		cmocka_unit_test(other_files_are_neither_read_nor_replaced),
		cmocka_unit_test(a_newer_format_asks_for_an_upgrade_but_new_tables_do_not),
		cmocka_unit_test(damage_is_reported),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
