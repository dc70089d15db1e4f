#include <stdio.h>

#include "cli/commands.h"
#include "cli/data_flag.h"
#include "cli/user_output.h"
#include "store/catalog_audit.h"
#include "web/accounts.h"
#include "web/credentials.h"
#include "web/request.h"

/* As they were given; NULL for those that were not. */
struct token_flags {
	const char *data;
	const char *name;
	const char *expires_in;
	const char *id;
};

static struct error *audit_token(struct catalog *catalog, const char *action,
				 const struct credential *token)
{
	AUTO_FREE char *subject = credential_describe(token);

	return catalog_audit_shell(catalog, action, "%s", subject);
}

static struct error *create_token(struct catalog *catalog, const struct token_flags *flags,
				  const struct user *user)
{
	AUTO(credential) struct credential token = {.kind = CREDENTIAL_TOKEN};
	AUTO_FREE char *secret = NULL;

	if (flags->name)
		TRY(token_name_read(flags->name, &token.name));
	TRY(credential_set_lifetime(&token, flags->expires_in));
	TRY(credential_issue(catalog, user, &token, &secret));
	TRY(audit_token(catalog, "token.create", &token));
	puts(secret);
	return NULL;
}

static bool is_chosen(const struct token_flags *flags, const struct credential *token)
{
	AUTO_FREE char *name = flags->name ? text_trim(flags->name) : NULL;
	int64_t id = 0;

	return (!name || text_equals(name, token->name)) &&
	       (!flags->id || (parse_whole_number(flags->id, &id) && id == token->id));
}

static struct error *revoke_tokens(struct catalog *catalog, const struct token_flags *flags,
				   const struct user *user)
{
	AUTO(credential_list) struct credential_list list = {0};
	size_t count = 0;

	TRY(catalog_list_credentials(catalog, CREDENTIAL_TOKEN, user->id, &list));
	VECTOR_EACH(token, &list.credentials) {
		if (!is_chosen(flags, token))
			continue;
		TRY(catalog_remove_credential(catalog, token->id));
		TRY(audit_token(catalog, "token.revoke", token));
		count++;
	}
	if (!count && (flags->name || flags->id))
		return error_create(ERROR_NOT_FOUND, "`perfboard token list` shows the tokens.",
				    "%s has no such token", user->name);
	fprintf(stderr, "Revoked %zu token%s of %s.\n", count, count == 1 ? "" : "s", user->name);
	return NULL;
}

static struct error *list_tokens(struct catalog *catalog, const struct user *user)
{
	AUTO(credential_list) struct credential_list list = {0};

	TRY(catalog_list_credentials(catalog, CREDENTIAL_TOKEN, user->id, &list));
	token_print_table(&list);
	return NULL;
}

static struct error *dispatch(const struct usage *usage, const struct token_flags *flags,
			      const struct text_list *operands)
{
	const char *action = operands->count ? operands->items[0] : NULL;
	bool creates = text_equals(action, "create");
	bool lists = text_equals(action, "list");
	AUTO(catalog) struct catalog *catalog = NULL;
	AUTO(user) struct user user = {0};

	if (!creates && !lists && !text_equals(action, "revoke"))
		return usage_error(usage, "Say what to do: create, list or revoke");
	if (operands->count > 2 || (operands->count == 1 && !lists))
		return usage_error(usage, "token %s takes one user's name", action);
	if (flags->expires_in && !creates)
		return usage_error(usage, "--expires-in is for token create");
	if ((flags->id && creates) || ((flags->id || flags->name) && lists))
		return usage_error(usage, "token %s does not take --%s", action,
				   flags->id ? "id" : "name");
	TRY(data_flag_open_catalog(flags->data, CATALOG_EXISTING, &catalog));
	if (operands->count == 2)
		TRY(catalog_find_user(catalog, operands->items[1], &user));
	if (lists)
		return list_tokens(catalog, &user);
	return creates ? create_token(catalog, flags, &user) : revoke_tokens(catalog, flags, &user);
}

static struct error *run_token(int argc, char **argv, int *status)
{
	struct token_flags given = {0};
	const struct flag flags[] = {
		{"name", 0, "NAME", "What the token is for. With revoke: only those of this name.",
		 &given.name},
		{"expires-in", 0, "TIME", "How long it works, such as 12h or 1y. Default: 90d.",
		 &given.expires_in},
		{"id", 0, "ID", "With revoke: only this token, as list shows it.", &given.id},
		data_flag(&given.data),
		{0},
	};
	const struct usage usage = {
		.synopsis = "token (create USER | list [USER] | revoke USER) [OPTIONS]",
		.description = "create prints a new API token that acts as the user, and nothing "
			       "else. It\n"
			       "cannot be shown again. revoke ends all of the user's tokens, or "
			       "those chosen.",
		.examples =
			"  TOKEN=$(perfboard token create dev --name ci --expires-in 30d)\n"
			"  curl -H \"Authorization: Bearer $TOKEN\" 127.0.0.1:7373/api/v1/tasks",
		.flags = flags,
	};
	AUTO(text_list) struct text_list operands = {0};

	(void)status;
	TRY(flags_parse(&usage, argc, argv, &operands));
	return dispatch(&usage, &given, &operands);
}

const struct command token_command = {"token", "Create, list or revoke API tokens", run_token};
