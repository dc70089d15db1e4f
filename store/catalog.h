/*
 * The database of users, nodes, tasks and runs. Any thread may call any function on a catalog, and
 * each call is one transaction. Other processes may have the same catalog open.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/base/json.h"
#include "core/base/vector.h"

/* The server's own machine. */
#define LOCAL_NODE_ID 1

struct id_list {
	int64_t *items;
	size_t count;
	size_t capacity;
};

bool id_list_has(const struct id_list *list, int64_t id);

/* As a JSON array, and as the text of one, which the caller frees. */
json_t *id_list_to_json(const struct id_list *list);
char *id_list_to_json_text(const struct id_list *list);

enum catalog_mode {
	CATALOG_EXISTING,
	CATALOG_AS_IT_IS, /* an existing one, whose schema is neither checked nor changed */
	CATALOG_CREATE,	  /* makes the data folder and the catalog if they are missing */
	CATALOG_IN_MEMORY /* a new one that needs no folder, and is gone when it is closed */
};

struct catalog;

/* Opens the catalog of a data folder and brings its schema up to date. Refuses a newer one. */
struct error *catalog_open(const char *folder, enum catalog_mode mode, struct catalog **out);
void catalog_destroy(struct catalog *catalog);
DEFINE_AUTO_DESTROY(catalog)

/* Call it before acknowledging a change: a commit returns even if the disk then fails to sync. */
struct error *catalog_check_no_write_lost(struct catalog *catalog);

/* A random number that was drawn when the catalog was made. It is no secret. */
struct error *catalog_get_identity(struct catalog *catalog, int64_t *out);

/*
 * Where the server was found when it last started, and its certificate's pin, for the shell's links
 * and commands. The caller frees each, or it is NULL. `pin` itself may be NULL.
 */
struct error *catalog_get_server_address(struct catalog *catalog, char **url, char **pin);
struct error *catalog_set_server_address(struct catalog *catalog, const char *url, const char *pin);
