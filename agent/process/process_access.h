/* Whose processes a user may list and sample. The kernel may allow a node less than that. */
#pragma once

#include "agent/process/account.h"
#include "core/base/json.h"
#include "core/base/number_list.h"

struct process_access {
	const char *user; /* their name in Perfboard, borrowed from the message; or NULL */
	bool is_everything;
	struct number_list uids;
};

/* From a message's "access", which may be NULL: see node_protocol.h. */
void process_access_init(struct process_access *access, const json_t *json,
			 const struct account *own);
void process_access_deinit(struct process_access *access);
DEFINE_AUTO_DEINIT(process_access)

/* False for a process that is gone, or that has more rights than its owner, as a setuid one has. */
bool process_access_allows(const struct process_access *access, pid_t pid);
