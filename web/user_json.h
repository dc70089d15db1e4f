/* Users, changes to them and credentials, as the API has them. */
#pragma once

#include "web/request.h"

json_t *user_to_json(const struct server *server, const struct user *user);
json_t *user_accounts_to_json(const struct server *server, const struct user *user);
json_t *credential_to_json(const struct credential *credential);

/* Refuses a member of `body` that is not among `known`, which ends in NULL. */
struct error *fields_check(const json_t *body, const char *const *known);
#define FIELDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Reads and checks these fields of a body, and "is_disabled". */
#define USER_CHANGE_FIELDS "role", "os_account", "service_accounts", "accounts"
struct error *user_change_from_json(const struct server *server, const json_t *body,
				    struct user_change *change);

/* Sets the expiry from the body's "expires_in_s", or to the default. */
struct error *lifetime_from_json(const json_t *body, struct credential *credential);

/* What an invitation gives, as it is stored, and back. The caller frees the text. */
char *terms_from_change(const struct user_change *change);
struct error *terms_to_change(const char *terms, struct user_change *change);
