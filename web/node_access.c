#include "web/node_access.h"

#include <string.h>

#include "core/base/clock.h"
#include "core/base/words.h"
#include "web/secret.h"

#define TOKEN_PURPOSE "join token"
#define SECRET_PURPOSE "node secret"

enum {
	SECRET_DIGITS = 64
};

static const char *fault_of_name(const char *name)
{
	AUTO_FREE char *printable = text_printable(name);

	if (text_count_characters(name) > NODE_NAME_LIMIT_CHARACTERS)
		return "is too long";
	if (!text_equals(printable, name))
		return "holds a control character";
	/* Wherever a node is named, a number is its id. */
	return name[strspn(name, "0123456789")] ? NULL : "is a number";
}

struct error *node_name_read(const char *typed, char **out)
{
	AUTO_FREE char *name = text_trim(typed ? typed : "");
	const char *fault = name[0] ? fault_of_name(name) : NULL;

	if (fault)
		return error_with_field(
			error_with_remedy(
				error_create(ERROR_INVALID, NULL, "The node's name %s", fault),
				"Give one of up to %d characters, such as its host name.",
				NODE_NAME_LIMIT_CHARACTERS),
			"name");
	*out = name[0] ? TAKE(name) : NULL;
	return NULL;
}

struct error *node_check_is_joinable(int64_t id)
{
	if (id != LOCAL_NODE_ID)
		return NULL;
	return error_create(ERROR_CONFLICT, "`perfboard serve --no-local-node` turns it off.",
			    "This is the built-in node, which is part of the server");
}

struct error *node_issue_token(struct catalog *catalog, int64_t id, char **token,
			       int64_t *expires_at)
{
	AUTO_FREE char *secret = secret_create();
	AUTO_FREE char *hash = secret_digest(TOKEN_PURPOSE, secret);

	TRY(node_check_is_joinable(id));
	*expires_at = clock_unix_ms() + JOIN_TOKEN_LIFETIME_MS;
	TRY(catalog_invite_node(catalog, id, hash, *expires_at));
	*token = TAKE(secret);
	return NULL;
}

char *node_join_command(const char *url, const char *token, const char *pin)
{
	const char *const words[] = {"sudo",	"perfboard", "agent", "--server", url,
				     "--token", token,	     "--pin", pin};
	AUTO(text_list) struct text_list command = {0};

	for (size_t i = 0; i < ARRAY_LENGTH(words) - (pin ? 0 : 2); i++)
		text_list_add(&command, words[i]);
	return words_join(&command);
}

struct error *node_join(struct catalog *catalog, int64_t id, const char *secret,
			const char *wished_name)
{
	if (!secret || strlen(secret) != SECRET_DIGITS ||
	    strspn(secret, "0123456789abcdefABCDEF") != SECRET_DIGITS)
		return error_with_field(error_create(ERROR_INVALID, NULL,
						     "A node's secret has %d hexadecimal digits",
						     SECRET_DIGITS),
					"secret");

	AUTO_FREE char *hash = secret_digest(SECRET_PURPOSE, secret);
	AUTO_FREE char *name = NULL;

	error_destroy(node_name_read(wished_name, &name));
	return catalog_join_node(catalog, id, hash, name);
}

static char *digest_typed(const char *purpose, const char *typed)
{
	AUTO_FREE char *trimmed = text_trim(typed ? typed : "");

	return secret_digest(purpose, trimmed);
}

struct error *node_identify_by_token(struct catalog *catalog, const char *token, int64_t *id)
{
	AUTO_FREE char *hash = digest_typed(TOKEN_PURPOSE, token);

	TRY(catalog_find_node_by_token(catalog, hash, id));
	if (*id)
		return NULL;
	return error_create(ERROR_UNAUTHENTICATED, "Get a new one on the Nodes page.",
			    "This join token has expired, or is not whole");
}

struct error *node_identify_by_secret(struct catalog *catalog, const char *secret, int64_t *id)
{
	AUTO_FREE char *hash = digest_typed(SECRET_PURPOSE, secret);

	TRY(catalog_find_node_by_secret(catalog, hash, id));
	if (*id)
		return NULL;
	return error_create(ERROR_UNAUTHENTICATED,
			    "An admin can join it again from the Nodes page.",
			    "The server does not know this node: it was revoked, deleted or joined "
			    "anew");
}
