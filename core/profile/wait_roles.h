/* What a wait may be for, as far as its reason, system call, stack and thread tell. */
#pragma once

#include "core/profile/wait_index.h"

enum wait_role {
	ROLE_WORK,	   /* a part of the program's work, and never idle */
	ROLE_EXPECTANT,	   /* for work or for others: a condition, a child, an event loop */
	ROLE_LISTENING,	   /* for a new connection */
	ROLE_HOUSEKEEPING, /* a runtime's own thread between its chores */
};

struct wait_roles {
	const struct profile *profile;
	const struct wait_index *index;
	uint8_t *stack_signs;
	uint8_t *label_signs;
	uint8_t *thread_signs;
};

/* Reads only the index's metric and labels. */
struct wait_roles wait_roles_create(const struct profile *profile, const struct wait_index *index);
void wait_roles_deinit(struct wait_roles *roles);
DEFINE_AUTO_DEINIT(wait_roles)

enum wait_role wait_role_of(const struct wait_roles *roles, const struct sample *wait);

/* Whether a thread is a runtime's own, so that its running says nothing about the program. */
bool wait_roles_is_housekeeper(const struct wait_roles *roles, uint32_t thread);
