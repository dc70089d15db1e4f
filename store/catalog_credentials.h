/* What stands for a user: sessions, API tokens and links. The catalog sees only secrets' hashes. */
#pragma once

#include "core/base/clock.h"
#include "store/catalog_users.h"

enum credential_kind {
	CREDENTIAL_SESSION,
	CREDENTIAL_TOKEN,
	CREDENTIAL_VIEW_LINK, /* of `perfboard view` */
	CREDENTIAL_INVITATION,
	CREDENTIAL_RESET,
	CREDENTIAL_KIND_COUNT
};

extern const char *const credential_kind_names[CREDENTIAL_KIND_COUNT];

/* Of one kind for one user, and of open invitations. Past it, the stalest session gives way. */
#define CREDENTIAL_LIMIT 1000

#define SESSION_LIFETIME_MS (30 * MS_PER_DAY)

/* What does not apply is NULL or zero. */
struct credential {
	int64_t id;
	enum credential_kind kind;
	int64_t user_id;
	char *user_name;
	int64_t creator_id; /* the admin who made a link */
	char *creator_name;
	char *name;  /* a token's, a session's browser, or the user name that is on offer */
	char *terms; /* what an invitation gives, as JSON */
	int64_t created_at;
	int64_t expires_at;
	int64_t last_used_at;
	char *last_address;
};

void credential_deinit(struct credential *credential);
DEFINE_AUTO_DEINIT(credential)

bool credential_has_expired(const struct credential *credential);

struct credential_list {
	VECTOR(struct credential) credentials;
};

void credential_list_deinit(struct credential_list *list);
DEFINE_AUTO_DEINIT(credential_list)

/*
 * Sets the id and the date of creation. `holder` is NULL for an invitation. It fails if they have
 * been disabled or given another password since they were read, or if the creator is no longer an
 * admin. A reset link replaces the holder's earlier one, and a session counts as their last login.
 */
struct error *catalog_add_credential(struct catalog *catalog, const struct user *holder,
				     const char *secret_hash, struct credential *credential);

/*
 * These leave out->id zero for one that is unknown or has expired. A token alone is still found
 * and listed for some weeks after it expires, so that its user can learn what happened.
 */
struct error *catalog_find_credential(struct catalog *catalog, const char *secret_hash,
				      struct credential *out);
struct error *catalog_get_credential(struct catalog *catalog, int64_t id, struct credential *out);

/* Appends them, newest first. A `user_id` of zero means everyone's. */
struct error *catalog_list_credentials(struct catalog *catalog, enum credential_kind kind,
				       int64_t user_id, struct credential_list *out);

/* Stores its last use, last address and expiry. */
struct error *catalog_note_credential_use(struct catalog *catalog,
					  const struct credential *credential);

/* Has no session last longer than this after its last use. */
struct error *catalog_limit_idle_sessions(struct catalog *catalog, int64_t idle_ms);

struct error *catalog_remove_credential(struct catalog *catalog, int64_t id);

/*
 * Uses a link up, and in the same step applies `change` to its user, or for an invitation to a new
 * user of that `name`. Fails with ERROR_UNAUTHENTICATED if the link is gone.
 */
struct error *catalog_redeem_link(struct catalog *catalog, const struct credential *link,
				  const char *name, const struct user_change *change,
				  struct user *out);
