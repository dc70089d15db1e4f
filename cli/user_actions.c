#include "cli/user_actions.h"

#include <stdio.h>

#include "cli/data_flag.h"
#include "cli/user_output.h"
#include "store/catalog_audit.h"
#include "web/accounts.h"
#include "web/base_url.h"
#include "web/credentials.h"
#include "web/user_json.h"

#define DEFAULT_URL "http://127.0.0.1:7373/"

static struct error *audit_change(struct catalog *catalog, const char *action, const char *whom,
				  const struct user_change *change)
{
	AUTO_FREE char *subject = user_change_describe(whom, change);

	return catalog_audit_shell(catalog, action, "%s", subject);
}

struct error *user_add(struct catalog *catalog, const struct user_flags *flags, const char *name)
{
	AUTO(user_change) struct user_change start = {0};
	AUTO(user) struct user user = {0};
	AUTO_FREE char *trimmed = NULL;

	TRY(user_name_read(name, &trimmed));
	/* Before the password is asked for. */
	TRY(user_name_offer(catalog, name, &trimmed));
	TRY(user_flags_to_change(flags, catalog, &start));
	TRY(user_flags_read_password(flags, &start));
	TRY(catalog_add_user(catalog, trimmed, &start, USER_ALWAYS, &user));
	user_print_outcome("Added", &user);
	return audit_change(catalog, "user.create", user.name, &start);
}

static struct error *apply(struct catalog *catalog, const struct user *user,
			   const struct user_change *change)
{
	AUTO(user) struct user after = {0};

	TRY(catalog_change_user(catalog, user->id, change, &after));
	user_print_outcome("Changed", &after);
	return audit_change(catalog, "user.change", user->name, change);
}

struct error *user_set(struct catalog *catalog, const struct user_flags *flags, const char *name)
{
	AUTO(user_change) struct user_change change = {0};
	AUTO(user) struct user user = {0};

	TRY(catalog_find_user(catalog, name, &user));
	TRY(user_flags_to_change(flags, catalog, &change));
	if (flags->password || flags->password_stdin)
		TRY(user_flags_read_password(flags, &change));
	return apply(catalog, &user, &change);
}

static struct error *set_disabled(struct catalog *catalog, const char *name, bool is_disabled)
{
	const struct user_change change = {.sets_disabled = true, .is_disabled = is_disabled};
	AUTO(user) struct user user = {0};

	TRY(catalog_find_user(catalog, name, &user));
	return apply(catalog, &user, &change);
}

struct error *user_disable(struct catalog *catalog, const struct user_flags *flags,
			   const char *name)
{
	(void)flags;
	return set_disabled(catalog, name, true);
}

struct error *user_enable(struct catalog *catalog, const struct user_flags *flags, const char *name)
{
	(void)flags;
	return set_disabled(catalog, name, false);
}

struct error *user_delete(struct catalog *catalog, const struct user_flags *flags, const char *name)
{
	AUTO(user) struct user user = {0};

	(void)flags;
	TRY(catalog_find_user(catalog, name, &user));
	TRY(catalog_delete_user(catalog, user.id));
	fprintf(stderr, "Deleted %s.\n", user.name);
	return catalog_audit_shell(catalog, "user.delete", "%s", user.name);
}

struct error *user_show_all(struct catalog *catalog, const struct user_flags *flags,
			    const char *name)
{
	AUTO(user_list) struct user_list list = {0};

	(void)name;
	TRY(catalog_list_users(catalog, &list));
	user_print_table(&list, !data_flag_lacks_local_node(flags->data));
	return NULL;
}

/* Checks the flags of a link, so that a mistake in them changes nothing. */
static struct error *prepare_link(struct catalog *catalog, const struct user_flags *flags,
				  struct credential *link, char **server_url)
{
	AUTO(base_url) struct base_url given = {0};

	TRY(credential_set_lifetime(link, flags->expires_in));
	if (flags->public_url) {
		TRY(base_url_parse(flags->public_url, &given));
		*server_url = base_url_text(&given);
		return NULL;
	}
	TRY(catalog_get_server_address(catalog, server_url, NULL));
	if (!*server_url)
		*server_url = text_copy(DEFAULT_URL);
	return NULL;
}

static struct error *print_link(struct catalog *catalog, const struct user *holder,
				struct credential *link, const char *server_url)
{
	AUTO_FREE char *secret = NULL;

	TRY(credential_issue(catalog, holder, link, &secret));

	AUTO_FREE char *url = credential_link_url(server_url, link->kind, secret);
	AUTO_FREE char *expiry = date_describe(link->expires_at);

	fprintf(stderr, "This link %s. It works once, until %s.\n",
		holder ? "sets a new password and logs in" : "creates the user", expiry);
	puts(url);
	return NULL;
}

struct error *user_invite(struct catalog *catalog, const struct user_flags *flags, const char *name)
{
	AUTO(user_change) struct user_change terms = {0};
	AUTO(credential) struct credential link = {.kind = CREDENTIAL_INVITATION};
	AUTO_FREE char *server_url = NULL;

	TRY(user_name_offer(catalog, name, &link.name));
	TRY(user_flags_to_change(flags, catalog, &terms));
	TRY(prepare_link(catalog, flags, &link, &server_url));
	link.terms = terms_from_change(&terms);
	TRY(print_link(catalog, NULL, &link, server_url));

	AUTO_FREE char *which = credential_describe(&link);

	return audit_change(catalog, "link.invite", which, &terms);
}

struct error *user_recover(struct catalog *catalog, const struct user_flags *flags,
			   const char *name)
{
	AUTO(user) struct user user = {0};
	AUTO(credential) struct credential link = {.kind = CREDENTIAL_RESET};
	AUTO_FREE char *server_url = NULL;

	TRY(catalog_find_user(catalog, name, &user));
	TRY(prepare_link(catalog, flags, &link, &server_url));
	if (user.is_disabled)
		TRY(set_disabled(catalog, name, false));
	TRY(print_link(catalog, &user, &link, server_url));

	AUTO_FREE char *which = credential_describe(&link);

	return catalog_audit_shell(catalog, "link.reset", "%s", which);
}
