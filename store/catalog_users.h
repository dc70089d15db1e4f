/* Users, and the sessions and API tokens that stand for them. Names match in any case. */
#pragma once

#include <stdbool.h>

#include "core/base/text.h"
#include "store/catalog.h"

/* Each role may do what those before it may. */
enum role {
	ROLE_VIEWER,
	ROLE_MEMBER,
	ROLE_ADMIN,
	ROLE_COUNT
};

extern const char *const role_names[ROLE_COUNT];

struct user {
	int64_t id;
	char *name;
	enum role role;
	char *password_hash;
	char *os_account;		   /* on the local node, or NULL */
	bool uses_server_account;	   /* maps to whichever account runs the server */
	struct text_list service_accounts; /* whose processes they may attach to, on that node */
};

void user_deinit(struct user *user);
DEFINE_AUTO_DEINIT(user)

struct user_list {
	VECTOR(struct user) users;
};

void user_list_deinit(struct user_list *list);
DEFINE_AUTO_DEINIT(user_list)

enum user_condition {
	USER_ALWAYS,
	USER_IF_NO_ADMIN /* fails with ERROR_UNAUTHENTICATED once there is an admin */
};

/* Sets user->id. The first admin, unless given an OS account, gets `uses_server_account`. */
struct error *catalog_add_user(struct catalog *catalog, struct user *user,
			       enum user_condition condition);

/*
 * Stores all but the name. A new password hash ends the user's sessions. The last admin cannot be
 * given another role.
 */
struct error *catalog_update_user(struct catalog *catalog, const struct user *user);

/* These fail with ERROR_NOT_FOUND. */
struct error *catalog_get_user(struct catalog *catalog, int64_t id, struct user *out);
struct error *catalog_find_user(struct catalog *catalog, const char *name, struct user *out);

struct error *catalog_list_users(struct catalog *catalog, struct user_list *out);
struct error *catalog_has_admin(struct catalog *catalog, bool *out);

enum credential_kind {
	CREDENTIAL_SESSION,
	CREDENTIAL_TOKEN,
	CREDENTIAL_LINK, /* it is found only once */
	CREDENTIAL_KIND_COUNT
};

/* The catalog sees only the hash of a secret. An `expires_at` of zero means never. */
struct error *catalog_add_credential(struct catalog *catalog, enum credential_kind kind,
				     const char *secret_hash, int64_t user_id, int64_t expires_at);

/* Sets *user_id to zero if the credential is unknown or has expired. */
struct error *catalog_find_credential(struct catalog *catalog, enum credential_kind kind,
				      const char *secret_hash, int64_t *user_id);

struct error *catalog_remove_credential(struct catalog *catalog, const char *secret_hash);
struct error *catalog_remove_tokens(struct catalog *catalog, int64_t user_id, int64_t *count);
