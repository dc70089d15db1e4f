#include "cli/commands.h"
#include "cli/data_flag.h"
#include "cli/user_actions.h"
#include "web/accounts.h"

/* Groups of flags. */
enum {
	TAKES_TERMS = 1,
	TAKES_REMOVALS = 2,
	TAKES_PASSWORD = 4,
	TAKES_LINK = 8
};

struct verb {
	const char *name;
	user_action *act;
	size_t fewest_names;
	size_t most_names;
	unsigned groups;
	bool is_for_new_user;
};

static const struct verb verbs[] = {
	{"add", user_add, 1, 1, TAKES_TERMS | TAKES_PASSWORD, true},
	{"invite", user_invite, 0, 1, TAKES_TERMS | TAKES_LINK, true},
	{"set", user_set, 1, 1, TAKES_TERMS | TAKES_REMOVALS | TAKES_PASSWORD},
	{"disable", user_disable, 1, 1},
	{"enable", user_enable, 1, 1},
	{"delete", user_delete, 1, 1},
	{"recover", user_recover, 1, 1, TAKES_LINK},
	{"list", user_show_all},
};

static struct error *check_groups(const struct usage *usage, const struct verb *verb,
				  const struct user_flags *flags)
{
	const struct {
		unsigned group;
		const char *name;
		const char *value;
	} given[] = {
		{TAKES_TERMS, "role", flags->role},
		{TAKES_TERMS, "os-account", flags->os_account},
		{TAKES_TERMS, "service-accounts", flags->service_accounts},
		{TAKES_REMOVALS, "no-os-account", flags->no_os_account},
		{TAKES_REMOVALS, "use-default", flags->use_default},
		{TAKES_PASSWORD, "password", flags->password},
		{TAKES_PASSWORD, "password-stdin", flags->password_stdin},
		{TAKES_LINK, "expires-in", flags->expires_in},
		{TAKES_LINK, "public-url", flags->public_url},
	};
	bool has_any = false;

	for (size_t i = 0; i < ARRAY_LENGTH(given); i++) {
		if (given[i].value && !(verb->groups & given[i].group))
			return usage_error(usage, "user %s does not take --%s", verb->name,
					   given[i].name);
		has_any = has_any || given[i].value;
	}
	if (verb->act == user_set && !has_any)
		return usage_error(usage, "Say what to change");
	if (verb->is_for_new_user && !flags->role)
		return usage_error(usage, "user %s needs --role viewer, member or admin",
				   verb->name);
	return NULL;
}

static struct error *check_accounts(const struct usage *usage, const struct user_flags *flags)
{
	bool names_account = flags->os_account || flags->no_os_account || flags->service_accounts;

	if (flags->os_account && flags->no_os_account)
		return usage_error(usage, "--os-account and --no-os-account contradict each other");
	if (flags->use_default && (names_account || flags->joined_nodes || !flags->nodes.count))
		return usage_error(usage, "--use-default takes --node, and no accounts");
	if ((flags->nodes.count || flags->joined_nodes) && !names_account && !flags->use_default)
		return usage_error(usage, "--node and --joined-nodes say where an --os-account or "
					  "--service-accounts hold");
	return NULL;
}

static struct error *dispatch(const struct usage *usage, const struct user_flags *flags,
			      const struct text_list *operands)
{
	AUTO(catalog) struct catalog *catalog = NULL;
	const struct verb *verb = NULL;

	for (size_t i = 0; operands->count && i < ARRAY_LENGTH(verbs); i++) {
		if (text_equals(verbs[i].name, operands->items[0]))
			verb = &verbs[i];
	}
	if (!verb)
		return usage_error(usage, "Say what to do: add, invite, set, disable, enable, "
					  "delete, recover or list");
	if (operands->count - 1 < verb->fewest_names || operands->count - 1 > verb->most_names)
		return usage_error(usage, "user %s takes %s user's name", verb->name,
				   verb->most_names ? "one" : "no");
	TRY(check_accounts(usage, flags));
	TRY(check_groups(usage, verb, flags));
	if (flags->role)
		TRY(user_change_set_role(&(struct user_change){0}, flags->role));
	TRY(data_flag_open_catalog(
		flags->data, verb->act == user_add ? CATALOG_CREATE : CATALOG_EXISTING, &catalog));
	return verb->act(catalog, flags, operands->items[1]);
}

static const char description[] =
	"Manages the users of a server, whether or not it is running. Run it as\n"
	"the server's account. The actions are:\n"
	"\n"
	"  add USER --role ROLE       adds a user, and asks for their password\n"
	"  invite [USER] --role ROLE  prints a link with which someone adds themselves\n"
	"  set USER                   changes the role, OS accounts or password\n"
	"  disable USER, enable USER  disable ends their sessions, tokens and links\n"
	"  delete USER                for a user who owns nothing\n"
	"  recover USER               enables the user, and prints a link that sets a\n"
	"                             new password: the way back in when locked out\n"
	"  list";

static struct error *run_user(int argc, char **argv, int *status)
{
	AUTO(user_flags) struct user_flags given = {0};
	const struct flag flags[] = {
		{"role", 0, "ROLE",
		 "viewer reads; member also creates tasks and manages their own; admin manages "
		 "everything.",
		 &given.role},
		{"os-account", 0, "NAME",
		 "The account that the user's programs run as: on the built-in node, unless --node "
		 "or --joined-nodes is given. There, the first admin's default is the server's "
		 "own. For a packaged server, which has no built-in node, the default is "
		 "--joined-nodes.",
		 &given.os_account},
		{"no-os-account", 0, NULL, "With set: take the OS account away.",
		 &given.no_os_account},
		{"service-accounts", 0, "LIST",
		 "Accounts whose processes a member may list and attach to, such as "
		 "www-data,postgres. It replaces the earlier list; '' empties it.",
		 &given.service_accounts},
		{"node", 0, "NAME", "The accounts are for this node. It can be repeated.", NULL,
		 &given.nodes},
		{"joined-nodes", 0, NULL,
		 "The accounts are the user's default for all joined nodes, present and future.",
		 &given.joined_nodes},
		{"use-default", 0, NULL,
		 "With set and --node: drop that node's own accounts, so that the default holds.",
		 &given.use_default},
		{"password", 0, NULL,
		 "With set: ask for a new password, and end the user's sessions.", &given.password},
		{"password-stdin", 0, NULL,
		 "Take the password from the first line of standard input, instead of asking.",
		 &given.password_stdin},
		{"expires-in", 0, "TIME",
		 "How long the link works, up to 30d. Default: 7d for invite, 1d for recover.",
		 &given.expires_in},
		{"public-url", 0, "URL",
		 "What the link starts with. Default: the server's address when it last started.",
		 &given.public_url},
		data_flag(&given.data),
		{0},
	};
	const struct usage usage = {
		.synopsis = "user ACTION [USER] [OPTIONS]",
		.description = description,
		.examples =
			"  perfboard user add dev --role member --os-account dev\n"
			"  perfboard user invite --role member --os-account dev --joined-nodes\n"
			"  perfboard user set dev --node db1 --service-accounts postgres\n"
			"  perfboard user recover admin",
		.flags = flags,
	};
	AUTO(text_list) struct text_list operands = {0};

	(void)status;
	TRY(flags_parse(&usage, argc, argv, &operands));
	return dispatch(&usage, &given, &operands);
}

const struct command user_command = {"user", "Manage a server's users, or get back in", run_user};
