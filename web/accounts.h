/* The rules for names, passwords and OS accounts, for the API and the command line alike. */
#pragma once

#include "store/catalog_users.h"

#define PASSWORD_LIMIT_BYTES 1024
#define PASSWORD_MIN_CHARACTERS 8

/* These check what was typed, which may be NULL, and put the result in *out. Errors name a field.
 */
struct error *user_name_read(const char *typed, char **out);
struct error *token_name_read(const char *typed, char **out);
struct error *password_hash_new(const char *password, size_t fewest_characters, char **out);

/* Like user_name_read(), for a name that nobody has yet. NULL or blank gives NULL. */
struct error *user_name_offer(struct catalog *catalog, const char *typed, char **out);

/*
 * It takes the same time for a hash that is empty or NULL, and matches nothing. Like
 * password_hash_new(), it takes 64 MiB and a tenth of a second or so.
 */
bool password_matches(const char *password, const char *hash);

struct error *user_change_set_role(struct user_change *change, const char *typed);

/* `typed` is a node's name or id. */
struct error *account_change_set_node(struct account_change *change, struct catalog *catalog,
				      const char *typed);
struct error *account_change_set_local_node(struct account_change *change, struct catalog *catalog);

/*
 * These need the change's node. An account of the local node must exist; a joined node checks its
 * own when it is asked to use them. NULL or blank means none. A list has commas or spaces.
 */
struct error *account_change_set_os_account(struct account_change *change, const char *typed);
struct error *account_change_add_service_accounts(struct account_change *change, const char *list);

/* Says, for the audit log, what the change does to `whom`. The caller frees it. */
char *user_change_describe(const char *whom, const struct user_change *change);
