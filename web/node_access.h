/* The rules for nodes' names, join tokens and secrets, for the API and the command line alike. */
#pragma once

#include "store/catalog_nodes.h"

#define JOIN_TOKEN_LIFETIME_MS (24LL * 3600 * 1000)

/* Checks a typed name. *out is NULL for a blank one or none; otherwise the caller frees it. */
struct error *node_name_read(const char *typed, char **out);

/* Refuses the built-in node, which cannot be joined, revoked or deleted. */
struct error *node_check_is_joinable(int64_t id);

/* Makes a node's join token. The caller frees *token, of which no copy is kept. */
struct error *node_issue_token(struct catalog *catalog, int64_t id, char **token,
			       int64_t *expires_at);

/* The shell line that joins a machine, without limits. `pin` may be NULL. The caller frees it. */
char *node_join_command(const char *url, const char *token, const char *pin);

/* Lets in the bearer of `secret`. A wished name that is not valid is ignored. */
struct error *node_join(struct catalog *catalog, int64_t id, const char *secret,
			const char *wished_name);

/* These fail with ERROR_UNAUTHENTICATED. The text may be NULL. */
struct error *node_identify_by_token(struct catalog *catalog, const char *token, int64_t *id);
struct error *node_identify_by_secret(struct catalog *catalog, const char *secret, int64_t *id);
