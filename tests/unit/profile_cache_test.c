#include "tasks/profile_cache.h"

#include <pthread.h>

#include "store/data_folder.h"
#include "store/run_file.h"
#include "tests/unit/data_fixture.h"
#include "tests/unit/unit.h"

static void write_run(const struct data_fixture *data, int64_t run_id, int sample_count)
{
	AUTO_FREE char *path = data_folder_run_path(data->folder, run_id);
	AUTO(run_writer) struct run_writer *writer = NULL;

	assert_succeeds(run_writer_create(path, RUN_SURVIVES_KILL, &writer));
	for (int i = 0; i < sample_count; i++)
		assert_succeeds(run_writer_append(writer, &data->batches[i]));
}

/* Returns zero if the run cannot be loaded. */
static size_t count_samples(struct profile_cache *cache, int64_t run_id)
{
	AUTO(profile_lease) struct profile_lease lease = {0};
	AUTO(error) struct error *error = profile_cache_acquire(cache, run_id, &lease);

	return error ? 0 : lease.profile->samples.count;
}

static void a_lease_outlives_growth_and_deletion(void **state)
{
	AUTO(data_fixture) struct data_fixture data = data_fixture_create();
	struct profile_cache *cache = profile_cache_create(data.folder, SIZE_MAX);
	struct profile_lease lease = {0};

	(void)state;
	assert_fails(profile_cache_acquire(cache, 1, &lease), ERROR_NOT_FOUND, "1.perfboard");
	write_run(&data, 1, 1);
	assert_succeeds(profile_cache_acquire(cache, 1, &lease));

	write_run(&data, 1, 2);
	assert_int_equal(count_samples(cache, 1), 1);
	profile_cache_forget(cache, 1);
	assert_int_equal(count_samples(cache, 1), 2);

	struct profile_lease grown = {0};

	assert_succeeds(profile_cache_acquire(cache, 1, &grown));
	assert_int_not_equal(grown.serial, lease.serial);
	profile_lease_deinit(&grown);

	assert_succeeds(data_folder_remove_run(data.folder, 1));
	profile_cache_forget(cache, 1);
	assert_int_equal(count_samples(cache, 1), 0);
	assert_int_equal(lease.profile->samples.count, 1);
	profile_lease_deinit(&lease);
	profile_cache_destroy(cache);
}

static size_t loaded_size(const struct data_fixture *data, int64_t run_id)
{
	AUTO_FREE char *path = data_folder_run_path(data->folder, run_id);
	AUTO(profile) struct profile *profile = NULL;

	assert_succeeds(run_file_load(path, &profile));
	return profile_size_bytes(profile);
}

static void the_least_recently_used_run_makes_room(void **state)
{
	static const int64_t uses[] = {1, 2, 1, 3};
	AUTO(data_fixture) struct data_fixture data = data_fixture_create();

	(void)state;
	for (int64_t id = 1; id <= 3; id++)
		write_run(&data, id, 1);

	struct profile_cache *cache = profile_cache_create(data.folder, 2 * loaded_size(&data, 1));

	for (size_t i = 0; i < ARRAY_LENGTH(uses); i++)
		assert_int_equal(count_samples(cache, uses[i]), 1);
	/* Without their files, only the runs that were kept can be read. */
	for (int64_t id = 1; id <= 3; id++)
		assert_succeeds(data_folder_remove_run(data.folder, id));
	assert_int_equal(count_samples(cache, 1), 1);
	assert_int_equal(count_samples(cache, 2), 0);
	assert_int_equal(count_samples(cache, 3), 1);
	profile_cache_destroy(cache);
}

/* Returns the cache if every read was right. */
static void *read_and_forget(void *cache)
{
	for (int i = 0; i < 200; i++) {
		if (count_samples(cache, 1) != 3 || count_samples(cache, 2) != 0)
			return NULL;
		profile_cache_forget(cache, 1);
	}
	return cache;
}

static void threads_share_loads_that_succeed_or_fail(void **state)
{
	AUTO(data_fixture) struct data_fixture data = data_fixture_create();
	struct profile_cache *cache = profile_cache_create(data.folder, SIZE_MAX);
	pthread_t threads[4];

	(void)state;
	write_run(&data, 1, 3);
	for (size_t i = 0; i < ARRAY_LENGTH(threads); i++)
		assert_int_equal(pthread_create(&threads[i], NULL, read_and_forget, cache), 0);
	for (size_t i = 0; i < ARRAY_LENGTH(threads); i++) {
		void *outcome = NULL;

		pthread_join(threads[i], &outcome);
		assert_non_null(outcome);
	}
	profile_cache_destroy(cache);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_lease_outlives_growth_and_deletion),
		cmocka_unit_test(the_least_recently_used_run_makes_room),
		cmocka_unit_test(threads_share_loads_that_succeed_or_fail),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
