/* What the files of users and credentials share. The caller holds the catalog's lock. */
#pragma once

#include "store/catalog_private.h"
#include "store/catalog_users.h"

struct error *users_select(sqlite3 *database, int64_t id, struct user *out);
struct error *users_query_has_admin(sqlite3 *database, bool *out);

/* These two need a transaction. */
struct error *users_insert(struct catalog *catalog, const char *name,
			   const struct user_change *start, struct user *out);
struct error *users_update(sqlite3 *database, int64_t id, const struct user_change *change,
			   struct user *out);
