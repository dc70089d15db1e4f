/* What `perfboard user` does. Each change goes into the audit log. */
#pragma once

#include "cli/user_flags.h"

/* `name` is the operand as it was typed, or NULL. */
typedef struct error *user_action(struct catalog *catalog, const struct user_flags *flags,
				  const char *name);

user_action user_add, user_set, user_disable, user_enable, user_delete, user_show_all, user_invite,
	user_recover;
