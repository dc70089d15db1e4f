#include <pwd.h>
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/data_flag.h"
#include "cli/password_input.h"
#include "core/base/buffer.h"
#include "web/accounts.h"

/* The flags as they were given; NULL for those that were not. */
struct user_flags {
	const char *data;
	const char *role;
	const char *os_account;
	const char *no_os_account;
	const char *service_accounts;
	const char *password;
	const char *password_stdin;
};

static struct error *apply_role(const struct user_flags *flags, struct user_change *user)
{
	int role = text_index(flags->role, role_names, ROLE_COUNT);

	user->sets_role = role >= 0;
	if (role >= 0)
		user->role = (enum role)role;
	else if (flags->role)
		return error_create(ERROR_INVALID, "Choose one of: viewer, member, admin.",
				    "There is no role \"%s\"", flags->role);
	return NULL;
}

static struct error *no_such_account(const char *name)
{
	return error_create(ERROR_INVALID, "Check the name, or create the account first.",
			    "This machine has no account \"%s\"", name);
}

static struct error *apply_service_accounts(const struct user_flags *flags,
					    struct account_change *user)
{
	AUTO_FREE char *copy = text_copy(flags->service_accounts);
	char *rest = copy;

	user->sets_service_accounts = copy != NULL;
	while (rest) {
		AUTO_FREE char *name = text_trim(strsep(&rest, ","));
		const struct passwd *account = name[0] ? getpwnam(name) : NULL;

		if (name[0] && !account)
			return no_such_account(name);
		if (account)
			text_list_add(&user->service_accounts, account->pw_name);
	}
	return NULL;
}

static struct error *apply_os_account(const struct user_flags *flags, struct account_change *user)
{
	if (!flags->os_account && !flags->no_os_account)
		return NULL;

	const struct passwd *account = flags->os_account ? getpwnam(flags->os_account) : NULL;

	if (flags->os_account && !account)
		return no_such_account(flags->os_account);
	user->sets_os_account = true;
	text_replace(&user->os_account, account ? text_copy(account->pw_name) : NULL);
	return NULL;
}

static struct error *apply_password(const struct user_flags *flags, struct user_change *user)
{
	AUTO_FREE char *password = NULL;

	TRY(flags->password_stdin ? password_read_stdin(&password) : password_prompt(&password));
	/* Whoever can write the catalog decides for themselves, as root does with passwd. */
	TRY(password_hash_new(password, 1, &user->password_hash));
	if (strlen(password) < PASSWORD_MIN_CHARACTERS)
		fputs("Warning: so short a password is easy to guess.\n", stderr);
	return NULL;
}

static const char *describe_os_account(const struct user *user)
{
	if (user_account_on(user, LOCAL_NODE_ID)->uses_server_account && user->role == ROLE_ADMIN)
		return "(the server's)";
	return user_account_on(user, LOCAL_NODE_ID)->os_account
		       ? user_account_on(user, LOCAL_NODE_ID)->os_account
		       : "(none)";
}

static char *describe_service_accounts(const struct user *user)
{
	struct buffer text = {0};

	VECTOR_EACH(name, &user_account_on(user, LOCAL_NODE_ID)->service_accounts)
		buffer_format(&text, "%s%s", text.size ? "," : "", *name);
	return text.size ? buffer_take(&text) : text_copy("(none)");
}

static void print_outcome(const char *verb, const struct user *user)
{
	bool has_account = user_account_on(user, LOCAL_NODE_ID)->os_account ||
			   (user_account_on(user, LOCAL_NODE_ID)->uses_server_account &&
			    user->role == ROLE_ADMIN);

	fprintf(stderr, "%s %s: role %s, OS account %s.\n", verb, user->name,
		role_names[user->role], describe_os_account(user));
	VECTOR_EACH(name, &user_account_on(user, LOCAL_NODE_ID)->service_accounts)
		fprintf(stderr, "As a member they may attach to the processes of %s.\n", *name);
	if (user->role != ROLE_VIEWER && !has_account)
		fputs("They cannot start programs until `perfboard user set` gives them an "
		      "--os-account.\n",
		      stderr);
	if (user->role == ROLE_MEMBER &&
	    text_equals(user_account_on(user, LOCAL_NODE_ID)->os_account, "root"))
		fputs("Warning: their programs run as root, which gives them the whole machine.\n",
		      stderr);
}

static struct error *read_change(const struct user_flags *flags, struct user_change *change)
{
	VECTOR_PUSH(&change->accounts, (struct account_change){.node_id = LOCAL_NODE_ID});
	TRY(apply_role(flags, change));
	TRY(apply_os_account(flags, change->accounts.items));
	return apply_service_accounts(flags, change->accounts.items);
}

static struct error *add_user(const struct user_flags *flags, const char *typed)
{
	AUTO(catalog) struct catalog *catalog = NULL;
	AUTO(user_change) struct user_change change = {0};
	AUTO(user) struct user user = {0};
	AUTO_FREE char *name = NULL;

	TRY(user_name_read(typed, &name));
	TRY(read_change(flags, &change));
	TRY(data_flag_open_catalog(flags->data, CATALOG_CREATE, &catalog));
	TRY(apply_password(flags, &change));
	TRY(catalog_add_user(catalog, name, &change, USER_ALWAYS, &user));
	print_outcome("Added", &user);
	return NULL;
}

static struct error *set_user(const struct user_flags *flags, const char *name)
{
	AUTO(catalog) struct catalog *catalog = NULL;
	AUTO(user_change) struct user_change change = {0};
	AUTO(user) struct user before = {0};
	AUTO(user) struct user user = {0};

	TRY(data_flag_open_catalog(flags->data, CATALOG_EXISTING, &catalog));
	TRY(catalog_find_user(catalog, name, &before));
	TRY(read_change(flags, &change));
	if (flags->password || flags->password_stdin)
		TRY(apply_password(flags, &change));
	TRY(catalog_change_user(catalog, before.id, &change, &user));
	print_outcome("Changed", &user);
	return NULL;
}

static struct error *list_users(const struct user_flags *flags)
{
	AUTO(catalog) struct catalog *catalog = NULL;
	AUTO(user_list) struct user_list list = {0};

	TRY(data_flag_open_catalog(flags->data, CATALOG_EXISTING, &catalog));
	TRY(catalog_list_users(catalog, &list));
	/* The name goes last, so that the columns line up in any script. */
	printf("%-7s %-16s %-20s %s\n", "ROLE", "OS ACCOUNT", "SERVICE ACCOUNTS", "NAME");
	VECTOR_EACH(user, &list.users) {
		AUTO_FREE char *granted = describe_service_accounts(user);

		printf("%-7s %-16s %-20s %s\n", role_names[user->role], describe_os_account(user),
		       granted, user->name);
	}
	return NULL;
}

static struct error *dispatch(const struct usage *usage, const struct user_flags *flags,
			      const struct text_list *operands)
{
	const char *action = operands->count ? operands->items[0] : NULL;
	bool has_change = flags->role || flags->os_account || flags->no_os_account ||
			  flags->service_accounts || flags->password || flags->password_stdin;

	if (text_equals(action, "list")) {
		if (operands->count > 1 || has_change)
			return usage_error(usage, "user list takes only --data");
		return list_users(flags);
	}
	if (!text_equals(action, "add") && !text_equals(action, "set"))
		return usage_error(usage, "Say what to do: add, set or list");
	if (operands->count != 2)
		return usage_error(usage, "user %s takes one user's name", action);
	if (flags->os_account && flags->no_os_account)
		return usage_error(usage, "--os-account and --no-os-account contradict each other");
	if (text_equals(action, "set"))
		return has_change ? set_user(flags, operands->items[1])
				  : usage_error(usage, "Say what to change");
	if (flags->no_os_account)
		return usage_error(usage, "--no-os-account is for user set");
	return flags->role ? add_user(flags, operands->items[1])
			   : usage_error(usage, "user add needs --role viewer, member or admin");
}

static struct error *run_user(int argc, char **argv, int *status)
{
	struct user_flags given = {0};
	const struct flag flags[] = {
		{"role", 0, "ROLE",
		 "viewer reads; member also creates tasks and manages their own; admin manages "
		 "everything.",
		 &given.role},
		{"os-account", 0, "NAME",
		 "The account of this machine that the user's programs run as. The first admin's "
		 "default is the server's own.",
		 &given.os_account},
		{"no-os-account", 0, NULL, "With set: take the OS account away.",
		 &given.no_os_account},
		{"service-accounts", 0, "LIST",
		 "Accounts whose processes a member may list and attach to, such as "
		 "www-data,postgres. "
		 "It replaces the earlier list; '' empties it.",
		 &given.service_accounts},
		{"password", 0, NULL,
		 "With set: ask for a new password, and end the user's sessions.", &given.password},
		{"password-stdin", 0, NULL,
		 "Take the password from the first line of standard input, instead of asking.",
		 &given.password_stdin},
		data_flag(&given.data),
		{0},
	};
	const struct usage usage = {
		.synopsis = "user (add USER --role ROLE | set USER | list) [OPTIONS]",
		.description =
			"Adds, changes and lists the users of a server, whether or not it is\n"
			"running. Run it as the server's account.",
		.examples = "  perfboard user add dev --role member --os-account dev\n"
			    "  perfboard user set dev --password",
		.flags = flags,
	};
	AUTO(text_list) struct text_list operands = {0};

	(void)status;
	TRY(flags_parse(&usage, argc, argv, &operands));
	return dispatch(&usage, &given, &operands);
}

const struct command user_command = {"user", "Add, change or list a server's users", run_user};
