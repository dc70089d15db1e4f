/* The flags that say what a node allows. */
#pragma once

#include "agent/node/limits.h"
#include "cli/flags.h"

/* The flags' values as they were given. Start it as all zeros. */
struct limit_flags {
	struct text_list accounts;
	const char *allow_system;
	struct text_list program_dirs;
};

void limit_flags_deinit(struct limit_flags *given);
DEFINE_AUTO_DEINIT(limit_flags)

/* Rows for a table of flags. */
struct flag limit_flag_accounts(struct limit_flags *given);
struct flag limit_flag_allow_system(struct limit_flags *given);
struct flag limit_flag_program_dirs(struct limit_flags *given);

/* Fills zeroed limits, after flags_parse(). `config_path` is the value of --config, or NULL. */
struct error *limit_flags_read(const struct limit_flags *given, const char *config_path,
			       struct node_limits *limits);

/* Prints node_limits_list_warnings() to standard error. */
void limit_flags_warn(const struct node_limits *limits);

/* For `serve`: checks the flags, warns, and appends the arguments that tell them to its node. */
struct error *limit_flags_for_local_node(const struct limit_flags *given, const char *config_path,
					 struct text_list *arguments);
