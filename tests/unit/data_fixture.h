/* A scratch data folder with its catalog, and batches to fill runs with. */
#pragma once

#include "core/base/buffer.h"
#include "store/catalog_users.h"

struct data_fixture {
	char *folder;
	int lock_fd;
	struct catalog *catalog;
	struct user admin;
	struct buffer batches[3]; /* of one run, with one sample each */
};

struct data_fixture data_fixture_create(void);
void data_fixture_deinit(struct data_fixture *fixture);
DEFINE_AUTO_DEINIT(data_fixture)
