/*
 * What a node's own settings allow. They hold whatever its server sends, so that a stolen server
 * is not root on every node.
 */
#pragma once

#include "core/base/json.h"

/* All zeros is the strictest: as root it acts as nobody, and otherwise only as itself. */
struct node_limits {
	/* The server's own node has no list of accounts: that server has its rights anyway. */
	bool is_built_in;

	struct text_list accounts;     /* names and @groups */
	bool allows_system;	       /* every process, and the system, CPUs and cgroups */
	struct text_list program_dirs; /* absolute; none allows any program */
	char *config_path;	       /* the file of settings that refusals name, or NULL */
};

void node_limits_deinit(struct node_limits *limits);
DEFINE_AUTO_DEINIT(node_limits)

/* {"accounts", "allows_system", "program_dirs"}; "accounts" is null where there is no list. */
json_t *node_limits_to_json(const struct node_limits *limits);

/* Appends a sentence for each thing in the settings that is probably not what was meant. */
void node_limits_list_warnings(const struct node_limits *limits, struct text_list *warnings);
