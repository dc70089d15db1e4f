/* The subcommands. Each has its own file. */
#pragma once

#include "core/base/error.h"

enum exit_status {
	EXIT_STATUS_SUCCESS = 0,
	EXIT_STATUS_FAILURE = 1,
	EXIT_STATUS_USAGE = 2,
	EXIT_STATUS_REGRESSION = 3,
	EXIT_STATUS_NO_BASELINE = 4,
	EXIT_STATUS_SIGNAL_BASE = 128, /* as a shell reports a program that a signal ended */
	EXIT_STATUS_REFUSED = 4,       /* the server will not have this agent */
};

struct command {
	const char *name;
	const char *summary; /* NULL keeps it out of --help */

	/*
	 * `argv` starts with the subcommand's name. main() exits with *status, which starts at 0.
	 * It prints an error, and then exits with 2 for ERROR_INVALID and 1 for any other kind,
	 * unless *status is EXIT_STATUS_REFUSED.
	 */
	struct error *(*run)(int argc, char **argv, int *status);
};

/* As main() does, for a command that has a status of its own for the error. */
void command_print_error(const struct error *error);

extern const struct command serve_command;
extern const struct command agent_command;
extern const struct command record_command;
extern const struct command report_command;
extern const struct command annotate_command;
extern const struct command compare_command;
extern const struct command submit_command;
extern const struct command view_command;
extern const struct command import_command;
extern const struct command resolve_command;
extern const struct command export_command;
extern const struct command convert_command;
extern const struct command doctor_command;
extern const struct command events_command;
extern const struct command user_command;
extern const struct command token_command;
extern const struct command backup_command;
extern const struct command restore_command;
extern const struct command node_command;
extern const struct command local_node_command;
