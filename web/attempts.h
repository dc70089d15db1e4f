/* Requests that try a password or another secret. Failures are throttled, with ERROR_BUSY. */
#pragma once

#include "web/request.h"

/*
 * Fills in request->user. It fails with ERROR_UNAUTHENTICATED, in the same words and time, whether
 * the name or the password is wrong. `device_key` may be NULL.
 */
struct error *attempt_login(struct request *request, const char *name, const char *password,
			    const char *device_key);

/*
 * What a browser keeps from a login and shows at the next. It grants nothing but tries of its own,
 * which strangers cannot use up. The caller frees it.
 */
char *user_device_key(const struct user *user);

/* Checks the body's "current_password" against the caller's. */
struct error *attempt_confirm_password(struct request *request, const json_t *body);

/* The same, if the caller came with a token. For whatever would let them outlive that token. */
struct error *attempt_confirm_token(struct request *request, const json_t *body);

/* Checks and hashes the body's "password". */
struct error *attempt_hash_password(struct request *request, const json_t *body, char **out);

/*
 * Passes on the outcome of checking a link or a join token, but turns a refusal into ERROR_BUSY
 * after many. These cannot be guessed, so one that is right always works.
 */
struct error *attempt_count_secret(struct request *request, struct error *outcome);
