/* Making and finding sessions, API tokens and links, for the API and the command line alike. */
#pragma once

#include "store/catalog_credentials.h"

/* Reads a time such as "30d", "12 hours" or "90" (seconds). */
bool lifetime_parse(const char *text, int64_t *ms);

/* Sets the expiry from such a time, which may be NULL, and within the limit of the kind. */
struct error *credential_set_lifetime(struct credential *credential, const char *typed);

/*
 * Stores a credential as catalog_add_credential() does; without an expiry it gets the default.
 * The caller frees *secret, of which no copy is kept.
 */
struct error *credential_issue(struct catalog *catalog, const struct user *holder,
			       struct credential *credential, char **secret);

/* Leaves out->id zero for a secret that stands for nothing. Check its kind and its expiry. */
struct error *credential_find(struct catalog *catalog, const char *secret, struct credential *out);

/* The secret is in the fragment, which a browser sends to no server or proxy. Free it. */
char *credential_link_url(const char *server_url, enum credential_kind kind, const char *secret);

/* Names it for the audit log. The caller frees it. */
char *credential_describe(const struct credential *credential);
