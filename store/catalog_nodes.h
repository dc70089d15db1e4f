/* The machines that tasks run on. The catalog sees only the hashes of their secrets. */
#pragma once

#include "core/base/json.h"
#include "store/catalog.h"

#define NODE_LIMIT 1000
#define NODE_NAME_LIMIT_CHARACTERS 64

struct node {
	int64_t id;
	char *name;
	bool has_joined; /* it has a secret, or is the built-in one */
	bool is_revoked;
	int64_t last_seen_at;	  /* 0 for never. It lags while the node is online */
	int64_t token_expires_at; /* of a join token that has not been used, else 0 */
	int64_t running_count;
	int64_t queued_count; /* without those that wait for a later time */
	json_t *about;	      /* what its agent last said of itself, or NULL */
};

void node_deinit(struct node *node);
DEFINE_AUTO_DEINIT(node)

struct node_list {
	VECTOR(struct node) nodes; /* oldest first */
};

void node_list_deinit(struct node_list *list);
DEFINE_AUTO_DEINIT(node_list)

/* These fail with ERROR_NOT_FOUND. `typed` is an id, or a name in any case. */
struct error *catalog_get_node(struct catalog *catalog, int64_t id, struct node *out);
struct error *catalog_find_node(struct catalog *catalog, const char *typed, struct node *out);

struct error *catalog_list_nodes(struct catalog *catalog, struct node_list *out);

/* Adds a node that has yet to join. Without a name, its agent's wish will name it. */
struct error *catalog_add_node(struct catalog *catalog, const char *name, int64_t *id);
struct error *catalog_rename_node(struct catalog *catalog, int64_t id, const char *name);

/* Fails with ERROR_CONFLICT while the node has runs. */
struct error *catalog_remove_node(struct catalog *catalog, int64_t id);

/* Stores when it was last seen, and `about` unless that is NULL. */
struct error *catalog_note_node(struct catalog *catalog, int64_t id, int64_t seen_at,
				const json_t *about);

/* Replaces the node's join token. An agent that has joined stays in until the token is used. */
struct error *catalog_invite_node(struct catalog *catalog, int64_t id, const char *token_hash,
				  int64_t expires_at);

/*
 * Uses the node's join token up, and lets in the bearer of the secret alone. Asked again with the
 * same secret it does nothing, and with another it fails with ERROR_UNAUTHENTICATED.
 */
struct error *catalog_join_node(struct catalog *catalog, int64_t id, const char *secret_hash,
				const char *wished_name);

/* Why the unfinished runs of a revoked node fail. */
struct error *node_revoked_error(void);

/* Forgets its secret and its join token, and fails its queued runs. */
struct error *catalog_revoke_node(struct catalog *catalog, int64_t id);

/* These set *id to zero if there is none. A join token is found until it expires, used or not. */
struct error *catalog_find_node_by_token(struct catalog *catalog, const char *hash, int64_t *id);
struct error *catalog_find_node_by_secret(struct catalog *catalog, const char *hash, int64_t *id);
