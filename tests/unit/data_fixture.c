#include "tests/unit/data_fixture.h"

#include <ftw.h>
#include <stdio.h>

#include "core/profile/batch.h"
#include "store/data_folder.h"
#include "tests/unit/sketch.h"

struct data_fixture data_fixture_create(void)
{
	AUTO(profile) struct profile *profile = sketch_create();
	AUTO(batch_encoder) struct batch_encoder encoder = {0};
	const struct user_change as_admin = {.sets_role = true, .role = ROLE_ADMIN};
	struct data_fixture fixture = {.folder = text_copy(P_tmpdir "/perfboard-unit-XXXXXX")};

	assert_non_null(mkdtemp(fixture.folder));
	assert_succeeds(data_folder_claim(fixture.folder, &fixture.lock_fd));
	assert_succeeds(catalog_open(fixture.folder, CATALOG_CREATE, &fixture.catalog));
	assert_succeeds(
		catalog_add_user(fixture.catalog, "admin", &as_admin, USER_ALWAYS, &fixture.admin));
	for (size_t i = 0; i < ARRAY_LENGTH(fixture.batches); i++) {
		sketch_add(profile, "main", 1);
		batch_encode(&encoder, profile, &fixture.batches[i]);
	}
	return fixture;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status;
	(void)type;
	(void)place;
	return remove(path);
}

void data_fixture_deinit(struct data_fixture *fixture)
{
	catalog_destroy(fixture->catalog);
	fd_close(&fixture->lock_fd);
	assert_int_equal(nftw(fixture->folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS), 0);
	free(fixture->folder);
	user_deinit(&fixture->admin);
	for (size_t i = 0; i < ARRAY_LENGTH(fixture->batches); i++)
		buffer_deinit(&fixture->batches[i]);
}
