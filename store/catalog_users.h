/* Users, and the OS accounts that they act as. Names match in any case. */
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

/* In place of a node's id: every joined node for which the user has no entry of its own. */
#define JOINED_NODES_ID 0

/* Who a user is on one node. */
struct node_account {
	int64_t node_id;
	char *node_name;		   /* NULL for JOINED_NODES_ID */
	char *os_account;		   /* or NULL */
	bool uses_server_account;	   /* maps to whichever account runs the server */
	struct text_list service_accounts; /* whose processes they may attach to */
};

struct user {
	int64_t id;
	char *name;
	enum role role;
	bool is_disabled;
	char *password_hash; /* empty until a password is set */
	int64_t created_at;
	int64_t last_login_at;		      /* or zero */
	VECTOR(struct node_account) accounts; /* by rising node id */
};

void user_deinit(struct user *user);
DEFINE_AUTO_DEINIT(user)

/*
 * The node's own entry, else for a joined node the user's default, else an empty entry. It is
 * borrowed from the user.
 */
const struct node_account *user_account_on(const struct user *user, int64_t node_id)
	__attribute__((returns_nonnull));

struct user_list {
	VECTOR(struct user) users;
};

void user_list_deinit(struct user_list *list);
DEFINE_AUTO_DEINIT(user_list)

/* What is not set stays as user_account_on() gives it. */
struct account_change {
	int64_t node_id;
	char *node_name; /* only to describe the change; NULL for JOINED_NODES_ID */
	bool is_removal; /* of the whole entry, so that the default holds again */
	bool sets_os_account;
	char *os_account; /* or NULL for none */
	bool uses_server_account;
	bool sets_service_accounts;
	struct text_list service_accounts;
};

/* Only what is set is written, so changes made at the same time do not undo each other. */
struct user_change {
	bool sets_role;
	enum role role;
	bool sets_disabled;
	bool is_disabled;
	char *password_hash;	   /* NULL keeps the password */
	const char *replaced_hash; /* if set, the new password replaces only this one; borrowed */
	int64_t kept_session_id;   /* which a new password does not end */
	VECTOR(struct account_change) accounts;
};

void user_change_deinit(struct user_change *change);
DEFINE_AUTO_DEINIT(user_change)

/* Adds an empty change for JOINED_NODES_ID. The pointer lasts until the next is added. */
struct account_change *user_change_add_account(struct user_change *change);

enum user_condition {
	USER_ALWAYS,
	USER_IF_NO_ADMIN /* fails with ERROR_UNAUTHENTICATED once there is an admin */
};

/*
 * Adds a viewer without a password, applies `start` to them, and gives the result. The first
 * admin, unless given an OS account on the local node, gets `uses_server_account` there.
 */
struct error *catalog_add_user(struct catalog *catalog, const char *name,
			       const struct user_change *start, enum user_condition condition,
			       struct user *out);

/*
 * A new password ends the user's sessions and reset links. Disabling ends their tokens too. The
 * links that an admin made end when they stop being an enabled one. The last enabled admin has to
 * stay one. Gives the user as they are afterwards.
 */
struct error *catalog_change_user(struct catalog *catalog, int64_t id,
				  const struct user_change *change, struct user *out);

/* Fails with ERROR_CONFLICT for the last enabled admin, and for a user who owns anything. */
struct error *catalog_delete_user(struct catalog *catalog, int64_t id);

/* These fail with ERROR_NOT_FOUND. */
struct error *catalog_get_user(struct catalog *catalog, int64_t id, struct user *out);
struct error *catalog_find_user(struct catalog *catalog, const char *name, struct user *out);

/* The same text for all names that would be the same user. The caller frees it. */
char *catalog_user_key(const struct catalog *catalog, const char *name);

struct error *catalog_list_users(struct catalog *catalog, struct user_list *out);

/* Whether there is an enabled one. Once true, it stays so. */
struct error *catalog_has_admin(struct catalog *catalog, bool *out);
