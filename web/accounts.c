#include "web/accounts.h"

#include <sodium.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/text.h"
#include "web/secret.h"

/* Lets people and secret scanners tell what a token is. */
#define TOKEN_PREFIX "pbt_"

enum {
	NAME_LIMIT_CHARACTERS = 64
};

struct error *user_name_read(const char *typed, char **out)
{
	AUTO_FREE char *name = text_trim(typed ? typed : "");
	AUTO_FREE char *printable = text_printable(name);

	if (!name[0] || text_count_characters(name) > NAME_LIMIT_CHARACTERS ||
	    !text_equals(name, printable))
		return error_with_field(
			error_create(ERROR_INVALID, "Choose a name such as your login name.",
				     "A user's name must be 1 to %d printable characters",
				     NAME_LIMIT_CHARACTERS),
			"name");
	text_replace(out, TAKE(name));
	return NULL;
}

static struct error *hash_password(const char *password, char **out)
{
	char hash[crypto_pwhash_STRBYTES];

	if (crypto_pwhash_str_alg(
		    hash, password, strlen(password), crypto_pwhash_OPSLIMIT_INTERACTIVE,
		    crypto_pwhash_MEMLIMIT_INTERACTIVE, crypto_pwhash_ALG_ARGON2ID13) != 0)
		return error_create(ERROR_FAILED, "Free some memory and try again.",
				    "There is too little memory to hash a password");
	text_replace(out, text_copy(hash));
	return NULL;
}

static struct error *check_new_password(const char *password, size_t fewest_characters)
{
	AUTO_FREE char *valid = text_to_utf8(password, strlen(password));

	if (text_count_characters(password) < fewest_characters)
		return error_create(ERROR_INVALID, "Choose a longer one.",
				    "The password must have at least %zu character%s",
				    fewest_characters, fewest_characters == 1 ? "" : "s");
	if (strlen(password) > PASSWORD_LIMIT_BYTES)
		return error_create(ERROR_INVALID, "Choose a shorter one.",
				    "The password is longer than %d bytes", PASSWORD_LIMIT_BYTES);
	if (!text_equals(password, valid))
		return error_create(ERROR_INVALID, "Type or save it as UTF-8.",
				    "The password is not UTF-8, so a browser could never send it");
	return NULL;
}

struct error *password_hash_new(const char *password, size_t fewest_characters, char **out)
{
	if (!password)
		password = "";
	TRY(error_with_field(check_new_password(password, fewest_characters), "password"));
	return hash_password(password, out);
}

struct error *account_check_password(struct catalog *catalog, const char *name,
				     const char *password, struct user *out)
{
	AUTO(user) struct user user = {0};
	AUTO(error) struct error *error = catalog_find_user(catalog, name, &user);

	if (error && error->kind != ERROR_NOT_FOUND)
		return TAKE(error);
	if (error) {
		/* The same work as for a user who exists, so that the time tells nothing. */
		TRY(hash_password(password, &user.password_hash));
	} else if (crypto_pwhash_str_verify(user.password_hash, password, strlen(password)) == 0) {
		*out = user;
		user = (struct user){0};
		return NULL;
	}
	return error_create(ERROR_UNAUTHENTICATED,
			    "A password is reset with `perfboard user set NAME --password` on the "
			    "server's machine.",
			    "The name or the password is wrong");
}

/* Secrets are random, so a fast hash protects them. */
static char *stored_form(const char *secret)
{
	return secret_digest("credential", secret);
}

struct error *credential_issue(struct catalog *catalog, enum credential_kind kind, int64_t user_id,
			       char **secret)
{
	bool is_token = kind == CREDENTIAL_TOKEN;
	AUTO_FREE char *random_part = secret_create();
	AUTO_FREE char *whole = text_format("%s%s", is_token ? TOKEN_PREFIX : "", random_part);
	AUTO_FREE char *hash = stored_form(whole);
	int64_t expires_at = is_token ? 0 : clock_unix_ms() + SESSION_LIFETIME_S * 1000;

	TRY(catalog_add_credential(catalog, kind, hash, user_id, expires_at));
	*secret = TAKE(whole);
	return NULL;
}

struct error *credential_find_user(struct catalog *catalog, enum credential_kind kind,
				   const char *secret, struct user *out)
{
	AUTO_FREE char *hash = stored_form(secret);
	int64_t user_id = 0;

	TRY(catalog_find_credential(catalog, kind, hash, &user_id));
	return user_id ? catalog_get_user(catalog, user_id, out) : NULL;
}

struct error *credential_revoke(struct catalog *catalog, const char *secret)
{
	AUTO_FREE char *hash = stored_form(secret);

	return catalog_remove_credential(catalog, hash);
}
