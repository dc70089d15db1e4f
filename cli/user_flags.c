#include "cli/user_flags.h"

#include <stdio.h>
#include <string.h>

#include "cli/data_flag.h"
#include "cli/password_input.h"
#include "web/accounts.h"

void user_flags_deinit(struct user_flags *flags)
{
	text_list_deinit(&flags->nodes);
}

static struct error *read_account(const struct user_flags *flags, struct account_change *account)
{
	account->is_removal = flags->use_default != NULL;
	if (flags->os_account || flags->no_os_account)
		TRY(account_change_set_os_account(account, flags->os_account));
	if (flags->service_accounts)
		TRY(account_change_add_service_accounts(account, flags->service_accounts));
	return NULL;
}

static struct error *choose_nodes(const struct user_flags *flags, struct catalog *catalog,
				  struct user_change *change)
{
	if (flags->joined_nodes || (!flags->nodes.count && data_flag_lacks_local_node(flags->data)))
		user_change_add_account(change);
	VECTOR_EACH(name, &flags->nodes)
		TRY(account_change_set_node(user_change_add_account(change), catalog, *name));
	if (change->accounts.count)
		return NULL;
	return account_change_set_local_node(user_change_add_account(change), catalog);
}

struct error *user_flags_to_change(const struct user_flags *flags, struct catalog *catalog,
				   struct user_change *change)
{
	if (flags->role)
		TRY(user_change_set_role(change, flags->role));
	if (flags->os_account || flags->no_os_account || flags->service_accounts ||
	    flags->use_default)
		TRY(choose_nodes(flags, catalog, change));
	VECTOR_EACH(account, &change->accounts)
		TRY(read_account(flags, account));
	return NULL;
}

struct error *user_flags_read_password(const struct user_flags *flags, struct user_change *change)
{
	AUTO_FREE char *password = NULL;

	TRY(flags->password_stdin ? password_read_stdin(&password) : password_prompt(&password));
	/* Whoever can write the catalog decides for themselves, as root does with passwd. */
	TRY(password_hash_new(password, 1, &change->password_hash));
	if (strlen(password) < PASSWORD_MIN_CHARACTERS)
		fputs("Warning: so short a password is easy to guess.\n", stderr);
	return NULL;
}
