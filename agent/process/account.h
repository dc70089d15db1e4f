/* The OS account that a task acts as. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "core/base/error.h"
#include "core/base/number_list.h"

struct account {
	char *name;
	char *home;
	char *shell;
	uid_t uid;
	gid_t gid;
};

/* The account of this process, with $HOME as its home. It need not be in the password database. */
void account_current(struct account *out);

/* Fails for an account that does not exist, or that this process cannot become. */
struct error *account_lookup(const char *name, struct account *out);

/* Fills an empty list with the groups that a login gives, `gid` among them. */
void account_read_groups(const char *name, gid_t gid, struct number_list *groups);

/* Becomes the account, with its groups, for good. Call it before starting threads. */
struct error *account_assume(const struct account *account);

void account_deinit(struct account *account);
DEFINE_AUTO_DEINIT(account)
