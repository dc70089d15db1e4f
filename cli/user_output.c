#include "cli/user_output.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "cli/table.h"
#include "core/base/buffer.h"

static const char *os_account_of(const struct user *user, const struct node_account *account)
{
	if (account->uses_server_account && user->role == ROLE_ADMIN)
		return "(the server's)";
	return account->os_account;
}

static const char *node_of(const struct node_account *account)
{
	return account->node_name ? account->node_name : "joined nodes";
}

static char *describe_service_accounts(const struct node_account *account)
{
	struct buffer text = {0};

	VECTOR_EACH(name, &account->service_accounts)
		buffer_format(&text, "%s%s", text.size ? "," : "", *name);
	return text.size ? buffer_take(&text) : text_copy("(none)");
}

static void print_account(const struct user *user, const struct node_account *account)
{
	const char *name = os_account_of(user, account);
	AUTO_FREE char *granted = describe_service_accounts(account);

	fprintf(stderr, "On %s: OS account %s, service accounts %s.\n", node_of(account),
		name ? name : "(none)", granted);
	if (user->role == ROLE_MEMBER && text_equals(name, "root"))
		fputs("Warning: their programs run as root, which gives them the whole machine.\n",
		      stderr);
}

void user_print_outcome(const char *verb, const struct user *user)
{
	bool can_launch_here = false;
	bool can_launch_elsewhere = false;

	fprintf(stderr, "%s %s: role %s%s.\n", verb, user->name, role_names[user->role],
		user->is_disabled ? ", disabled" : "");
	VECTOR_EACH(account, &user->accounts) {
		print_account(user, account);
		if (os_account_of(user, account))
			*(account->node_id == LOCAL_NODE_ID ? &can_launch_here
							    : &can_launch_elsewhere) = true;
	}
	if (user->role == ROLE_VIEWER || user->is_disabled || can_launch_elsewhere)
		return;
	fputs(can_launch_here ? "On joined nodes they need an OS account too: see --joined-nodes "
				"and --node.\n"
			      : "They cannot start programs until `perfboard user set` gives them "
				"an --os-account.\n",
	      stderr);
}

static void add_user_row(struct text_table *table, const struct user *user, const char *node,
			 const struct node_account *account)
{
	const char *name = os_account_of(user, account);

	text_table_add(table, role_names[user->role]);
	text_table_add(table, user->is_disabled ? "disabled" : "enabled");
	text_table_add(table, node);
	text_table_add(table, name ? name : "(none)");
	text_table_adopt(table, describe_service_accounts(account));
	text_table_add(table, user->name);
}

void user_print_table(const struct user_list *list, bool has_local_node)
{
	static const char *const titles[] = {
		"ROLE", "STATE", "NODE", "OS ACCOUNT", "SERVICE ACCOUNTS", "NAME"};
	AUTO(text_table) struct text_table table = {0};

	for (size_t i = 0; i < ARRAY_LENGTH(titles); i++)
		text_table_add_column(&table, titles[i], false);
	VECTOR_EACH(user, &list->users) {
		size_t rows = 0;

		VECTOR_EACH(account, &user->accounts) {
			if (!has_local_node && account->node_id == LOCAL_NODE_ID)
				continue;
			add_user_row(&table, user, node_of(account), account);
			rows++;
		}
		if (!rows)
			add_user_row(&table, user, "(any)", &(struct node_account){0});
	}
	text_table_print(&table);
}

char *date_describe(int64_t at)
{
	time_t seconds = at / 1000;
	struct tm date = {0};
	char text[64];

	if (!at || !localtime_r(&seconds, &date) ||
	    !strftime(text, sizeof(text), "%F %R %Z", &date))
		return text_copy("never");
	return text_copy(text);
}

void token_print_table(const struct credential_list *list)
{
	static const char *const titles[] = {"ID", "EXPIRES", "LAST USED", "USER", "NAME"};
	AUTO(text_table) struct text_table table = {0};

	for (size_t i = 0; i < ARRAY_LENGTH(titles); i++)
		text_table_add_column(&table, titles[i], i == 0);
	VECTOR_EACH(token, &list->credentials) {
		text_table_adopt(&table, text_format("%" PRId64, token->id));
		text_table_adopt(&table, credential_has_expired(token)
						 ? text_copy("expired")
						 : date_describe(token->expires_at));
		text_table_adopt(&table, date_describe(token->last_used_at));
		text_table_add(&table, token->user_name);
		text_table_add(&table, token->name);
	}
	text_table_print(&table);
}
