/*
 * What a node's own settings allow. They hold whatever its server sends, so that a stolen server
 * is not root on every node.
 */
#pragma once

#include "agent/process/account.h"
#include "core/base/json.h"

/* All zeros is the strictest: as root it acts as nobody, and otherwise only as itself. */
struct node_limits {
	/* The server's own node has no list of accounts: that server has its rights anyway. */
	bool is_built_in;

	struct text_list accounts;     /* as in account_list.h */
	bool allows_system;	       /* every process, and the system, CPUs and cgroups */
	struct text_list program_dirs; /* absolute; none allows any program */
	char *config_path;	       /* the file of settings that refusals name, or NULL */
};

void node_limits_deinit(struct node_limits *limits);
DEFINE_AUTO_DEINIT(node_limits)

/* Refuses an account, found by account_lookup(), that the node does not act as. */
struct error *node_limits_check_account(const struct node_limits *limits,
					const struct account *account);

/* Where a setting is made, such as "`accounts` in the agent's /etc/x.conf". The caller frees it. */
char *node_limits_name_setting(const struct node_limits *limits, const char *name);

/* {"accounts", "allows_system", "program_dirs"}; "accounts" is null where there is no list. */
json_t *node_limits_to_json(const struct node_limits *limits);

/* Appends a sentence for each thing in the settings that is probably not what was meant. */
void node_limits_list_warnings(const struct node_limits *limits, struct text_list *warnings);
