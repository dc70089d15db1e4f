#include "agent/remote/spool.h"

#include <string.h>

#include "agent/remote/state_folder.h"
#include "core/base/file.h"
#include "core/base/path.h"
#include "core/profile/node_protocol.h"
#include "tests/unit/data_fixture.h"
#include "tests/unit/unit.h"

static const struct run_key key = {7, 1234567890123};

static char *make_state(const struct data_fixture *fixture)
{
	char *folder = path_join(fixture->folder, "state");
	AUTO_FD int lock_fd = -1;

	assert_succeeds(state_folder_claim(folder, &lock_fd));
	return folder;
}

static void add(struct spool *spool, const char *type, const char *payload)
{
	AUTO(message) struct message report = {.header = message_header(type)};

	buffer_append_text(&report.payload, payload);
	spool_add(spool, &report);
}

static void a_file_cut_anywhere_keeps_its_whole_messages(void **state UNUSED)
{
	AUTO(data_fixture) struct data_fixture fixture = data_fixture_create();
	AUTO_FREE char *folder = make_state(&fixture);
	AUTO(buffer) struct buffer whole = {0};
	struct spool spool;

	spool_init(&spool, folder, key);
	add(&spool, NODE_BATCH, "first");
	add(&spool, NODE_OUTPUT, "hello");
	add(&spool, NODE_BATCH, "second");
	add(&spool, NODE_FINISHED, "");

	AUTO_FREE char *path = text_format("%s.run", spool.stem);
	const int64_t ends[] = {0, spool.batch_ends.items[0], spool.batch_ends.items[1]};

	spool_deinit(&spool);
	assert_succeeds(file_read(path, SIZE_MAX / 2, &whole));
	for (size_t size = 0; size <= whole.size; size++) {
		size_t count = (size_t)((int64_t)size >= ends[1]) + ((int64_t)size >= ends[2]);

		assert_succeeds(state_file_write(path, &(struct buffer){whole.bytes, size}, false));
		spool_init(&spool, folder, key);
		assert_null(spool.error);
		assert_int_equal(spool.batch_ends.count, count);
		assert_int_equal(spool_is_finished(&spool), size == whole.size);
		assert_int_equal(lseek(spool.fd, 0, SEEK_END),
				 size == whole.size ? (int64_t)size : ends[count]);
		assert_string_equal(spool.output.bytes + spool.output.size - strlen("hello"),
				    "hello");
		spool_deinit(&spool);
	}
}

static void batches_leave_in_parcels_of_whole_messages(void **state UNUSED)
{
	AUTO(data_fixture) struct data_fixture fixture = data_fixture_create();
	AUTO_FREE char *folder = make_state(&fixture);
	AUTO_VECTOR struct run_keys keys = {0};
	struct spool spool;
	size_t end = 0;

	spool_init(&spool, folder, key);
	for (int i = 0; i < 5; i++)
		add(&spool, NODE_BATCH, "same size");

	int64_t size = spool.batch_ends.items[0];

	assert_int_equal(spool_batches(&spool, 1, 3 * size - 1, &end).size, 2 * size);
	assert_int_equal(end, 3);
	assert_int_equal(spool_batches(&spool, 3, 1, &end).offset, 3 * size);
	assert_int_equal(end, 4);
	assert_int_equal(spool_batches(&spool, 5, size, &end).size, 0);

	assert_succeeds(spool_list(folder, &keys));
	spool_remove_files(&spool);
	assert_succeeds(spool_list(folder, &keys));
	assert_int_equal(keys.count, 1);
	assert_memory_equal(keys.items, &key, sizeof(key));
	spool_deinit(&spool);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_file_cut_anywhere_keeps_its_whole_messages),
		cmocka_unit_test(batches_leave_in_parcels_of_whole_messages),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
