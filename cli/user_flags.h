/* The flags of `perfboard user`, and the change that they ask for. */
#pragma once

#include "store/catalog_users.h"

/* As they were given; NULL for those that were not. */
struct user_flags {
	const char *data;
	const char *role;
	const char *os_account;
	const char *no_os_account;
	const char *service_accounts;
	struct text_list nodes;
	const char *joined_nodes;
	const char *use_default;
	const char *password;
	const char *password_stdin;
	const char *expires_in;
	const char *public_url;
};

void user_flags_deinit(struct user_flags *flags);
DEFINE_AUTO_DEINIT(user_flags)

/* Reads the role and the OS accounts. */
struct error *user_flags_to_change(const struct user_flags *flags, struct catalog *catalog,
				   struct user_change *change);

/* Asks for a password, or takes it from standard input. */
struct error *user_flags_read_password(const struct user_flags *flags, struct user_change *change);
