/* The rules for names, passwords and credentials, for the API and the command line alike. */
#pragma once

#include "store/catalog_users.h"

#define PASSWORD_LIMIT_BYTES 1024
#define SESSION_LIFETIME_S (30LL * 24 * 3600)

#define PASSWORD_MIN_CHARACTERS 8

/* These check what was typed, which may be NULL, and put the result in *out. Errors name the field.
 */
struct error *user_name_read(const char *typed, char **out);
struct error *password_hash_new(const char *password, size_t fewest_characters, char **out);

/*
 * Fails with ERROR_UNAUTHENTICATED, in the same words and time whether the name or the password is
 * wrong. Like password_hash_new(), it takes 64 MiB and a tenth of a second or so.
 */
struct error *account_check_password(struct catalog *catalog, const char *name,
				     const char *password, struct user *out);

/* Makes a session or an API token. The caller frees *secret, of which no copy is kept. */
struct error *credential_issue(struct catalog *catalog, enum credential_kind kind, int64_t user_id,
			       char **secret);

/* Leaves out->id zero for a secret that stands for nobody. */
struct error *credential_find_user(struct catalog *catalog, enum credential_kind kind,
				   const char *secret, struct user *out);

struct error *credential_revoke(struct catalog *catalog, const char *secret);
