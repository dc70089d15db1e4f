#include "web/attempts.h"

#include <inttypes.h>

#include "core/base/clock.h"
#include "web/accounts.h"
#include "web/arrival.h"
#include "web/secret.h"

static struct error *too_many(struct request *request, const char *what, int64_t wait_s)
{
	if (!wait_s)
		return NULL;
	request->retry_after_s = wait_s;
	return error_with_remedy(error_create(ERROR_BUSY, NULL, "There were too many %s", what),
				 "Try again in %" PRId64 " s.", wait_s);
}

/* Anyone can ask for a hash, and each takes 64 MiB. */
static struct error *enter_gate(struct request *request)
{
	if (gate_enter(&request->server->password_gate))
		return NULL;
	request->retry_after_s = 1;
	return error_create(ERROR_BUSY, "Try again in a moment.",
			    "Too many logins are in progress");
}

/* The try is taken first, so guesses at the same time get no more than those one after another. */
static struct error *compare(struct request *request, const struct throttle_key *keys,
			     const char *password, const char *hash, bool *is_right)
{
	struct throttle *throttle = request->server->throttle;

	TRY(too_many(request, "wrong passwords",
		     throttle_take(throttle, keys, clock_monotonic_ns())));
	request->has_tried_password = true;
	*is_right = password_matches(password, hash);
	if (*is_right)
		throttle_give_back(throttle, keys);
	return NULL;
}

static struct error *try_password(struct request *request, const struct throttle_key *keys,
				  const char *password, const char *hash, bool *is_right)
{
	/* Those who are throttled must not fill the gate's waiting room. */
	TRY(too_many(request, "wrong passwords",
		     throttle_wait_s(request->server->throttle, keys, clock_monotonic_ns())));
	TRY(enter_gate(request));

	struct error *error = compare(request, keys, password, hash, is_right);

	gate_leave(&request->server->password_gate);
	return error;
}

/* The hash has a random salt that never leaves the server, so this tells nothing of it. */
char *user_device_key(const struct user *user)
{
	return secret_digest("device", user->password_hash);
}

static struct error *try_as_known(struct request *request, const struct user *user,
				  const char *password, bool *is_right)
{
	const struct throttle_key keys[] = {{THROTTLE_KNOWN_USER, user->password_hash}, {0}};

	return try_password(request, keys, password, user->password_hash, is_right);
}

/* Names that nobody has are counted alike, so being throttled does not show who exists. */
static struct error *try_as_stranger(struct request *request, const char *name, const char *hash,
				     const char *password, bool *is_right)
{
	AUTO_FREE char *address = throttle_address_key(request_client_address(request));
	AUTO_FREE char *folded = catalog_user_key(request->server->catalog, name);
	/* With the hash in it, a new password starts afresh, even one that was set in a shell. */
	AUTO_FREE char *target = text_format("%s %s", hash ? hash : "", folded);
	AUTO_FREE char *pair = text_format("%s %s", address, target);
	const struct throttle_key keys[] = {{THROTTLE_NAME_AT_ADDRESS, pair},
					    {THROTTLE_NAME, target},
					    {THROTTLE_ADDRESS, address},
					    {0}};

	return try_password(request, keys, password, hash, is_right);
}

static bool is_known_device(const struct user *user, const char *device_key)
{
	AUTO_FREE char *expected =
		user->id && user->password_hash[0] ? user_device_key(user) : NULL;

	return secret_equals(device_key, expected);
}

struct error *attempt_login(struct request *request, const char *name, const char *password,
			    const char *device_key)
{
	AUTO(user) struct user user = {0};
	AUTO(error) struct error *error = catalog_find_user(request->server->catalog, name, &user);
	bool is_right = false;

	if (error && error->kind != ERROR_NOT_FOUND)
		return TAKE(error);
	/* A name that nobody has may well be a password, typed into the wrong field. */
	request_set_subject(request, "%s", user.id ? user.name : "(unknown name)");
	if (is_known_device(&user, device_key))
		TRY(try_as_known(request, &user, password, &is_right));
	else
		TRY(try_as_stranger(request, name, user.password_hash, password, &is_right));
	if (!is_right)
		return error_create(ERROR_UNAUTHENTICATED,
				    "An admin can give you a link to reset your password. So can "
				    "`perfboard user recover NAME` on the server's machine.",
				    "The name or the password is wrong");
	request->user = user;
	user = (struct user){0};
	if (request->user.is_disabled)
		return error_create(ERROR_FORBIDDEN, "Ask an admin to enable it.",
				    "The user %s is disabled", request->user.name);
	return NULL;
}

static struct error *confirm(struct request *request, const char *password, const char *why)
{
	bool is_right = false;

	if (!password)
		return error_create(ERROR_INVALID, "Send your password as \"current_password\".",
				    "%s", why);
	TRY(try_as_known(request, &request->user, password, &is_right));
	return is_right ? NULL
			: error_create(ERROR_FORBIDDEN, "Type it again.",
				       "That is not your current password");
}

struct error *attempt_confirm_password(struct request *request, const json_t *body)
{
	return error_with_field(confirm(request, json_get_text(body, "current_password"),
					"This needs your current password"),
				"current_password");
}

struct error *attempt_confirm_token(struct request *request, const json_t *body)
{
	if (request->credential.kind == CREDENTIAL_SESSION)
		return NULL;
	return error_with_field(
		confirm(request, json_get_text(body, "current_password"),
			"A token alone cannot do this, as it could then outlive its expiry"),
		"current_password");
}

struct error *attempt_hash_password(struct request *request, const json_t *body, char **out)
{
	TRY(enter_gate(request));

	struct error *error =
		password_hash_new(json_get_text(body, "password"), PASSWORD_MIN_CHARACTERS, out);

	gate_leave(&request->server->password_gate);
	return error;
}

struct error *attempt_count_secret(struct request *request, struct error *outcome)
{
	AUTO(error) struct error *refusal = outcome;

	if (refusal && refusal->kind == ERROR_UNAUTHENTICATED) {
		AUTO_FREE char *address = throttle_address_key(request_client_address(request));
		const struct throttle_key keys[] = {{THROTTLE_WRONG_SECRET, address}, {0}};

		TRY(too_many(request, "links or tokens that do not work",
			     throttle_take(request->server->throttle, keys, clock_monotonic_ns())));
	}
	return TAKE(refusal);
}
