/* Whose processes a user may list and sample. The kernel may allow a node less than that. */
#pragma once

#include "agent/process/account.h"
#include "core/base/json.h"
#include "core/base/map.h"
#include "core/base/number_list.h"

struct process_access {
	const char *user; /* their name in Perfboard, borrowed from the message; or NULL */
	bool is_admin;
	bool is_everything; /* an admin's, unless the node has a fence */
	struct number_list uids;

	/* The node's fence: only these accounts' processes, whoever asks. NULL if it has none. */
	const struct text_list *fence;
	char *fence_remedy;  /* how to let another account in */
	char *system_remedy; /* how to take the fence down */
	struct map *is_inside_by_uid;
};

/* From a message's "access", which may be NULL: see node_protocol.h. */
void process_access_init(struct process_access *access, const json_t *json,
			 const struct account *own);

/* Narrows it to a list of account_list.h, which it borrows. It takes over the remedies. */
void process_access_fence(struct process_access *access, const struct text_list *accounts,
			  char *fence_remedy, char *system_remedy);

void process_access_deinit(struct process_access *access);
DEFINE_AUTO_DEINIT(process_access)

/* False for a process that is gone, or that has more rights than its owner, as a setuid one has. */
bool process_access_allows(const struct process_access *access, pid_t pid);

/* Whether the process has an id outside the fence, and which. False where there is no fence. */
bool process_access_fences_off(const struct process_access *access, pid_t pid, uid_t *uid);

/* Whether /proc shows an account only the processes that it may inspect. */
bool process_access_hides_others(void);
