#include <inttypes.h>
#include <stdio.h>

#include "cli/commands.h"
#include "cli/data_flag.h"
#include "web/accounts.h"

static struct error *create_token(struct catalog *catalog, const struct user *user)
{
	AUTO_FREE char *token = NULL;

	TRY(credential_issue(catalog, CREDENTIAL_TOKEN, user->id, &token));
	puts(token);
	return NULL;
}

static struct error *revoke_tokens(struct catalog *catalog, const struct user *user)
{
	int64_t count = 0;

	TRY(catalog_remove_tokens(catalog, user->id, &count));
	fprintf(stderr, "Revoked %" PRId64 " token%s of %s.\n", count, count == 1 ? "" : "s",
		user->name);
	return NULL;
}

static struct error *run_token(int argc, char **argv, int *status)
{
	const char *data = NULL;
	const struct flag flags[] = {data_flag(&data), {0}};
	const struct usage usage = {
		.synopsis = "token (create | revoke) USER [--data DIR]",
		.description = "create prints a new API token that acts as the user, and nothing "
			       "else. It\n"
			       "cannot be shown again. revoke ends all of the user's tokens.",
		.examples =
			"  TOKEN=$(perfboard token create dev)\n"
			"  curl -H \"Authorization: Bearer $TOKEN\" 127.0.0.1:7373/api/v1/tasks",
		.flags = flags,
	};
	AUTO(text_list) struct text_list operands = {0};
	AUTO(catalog) struct catalog *catalog = NULL;
	AUTO(user) struct user user = {0};

	(void)status;
	TRY(flags_parse(&usage, argc, argv, &operands));

	const char *action = operands.count ? operands.items[0] : NULL;
	bool creates = text_equals(action, "create");

	if (!creates && !text_equals(action, "revoke"))
		return usage_error(&usage, "Say what to do: create or revoke");
	if (operands.count != 2)
		return usage_error(&usage, "token %s takes one user's name", action);
	TRY(data_flag_open_catalog(data, CATALOG_EXISTING, &catalog));
	TRY(catalog_find_user(catalog, operands.items[1], &user));
	return creates ? create_token(catalog, &user) : revoke_tokens(catalog, &user);
}

const struct command token_command = {"token", "Create or revoke API tokens", run_token};
