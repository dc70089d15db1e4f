#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "core/base/text.h"

static const struct command *const commands[] = {
	&serve_command,	     &agent_command,	&record_command,
	&report_command,     &annotate_command, &compare_command,
	&view_command,	     &import_command,	&resolve_command,
	&export_command,     &submit_command,	&doctor_command,
	&events_command,     &user_command,	&token_command,
	&node_command,	     &backup_command,	&restore_command,
	&local_node_command, &convert_command,	NULL,
};

static void print_help(FILE *stream)
{
	fputs("Perfboard is a Linux profiler with a web dashboard.\n\n"
	      "Usage: perfboard COMMAND [OPTIONS]\n\nCommands:\n",
	      stream);
	for (const struct command *const *command = commands; *command; command++) {
		if ((*command)->summary)
			fprintf(stream, "  %-9s %s\n", (*command)->name, (*command)->summary);
	}
	fputs("\nStart with:\n"
	      "  perfboard serve                             then open the link that it prints\n"
	      "  perfboard record -o app.perfboard -- ./app  or profile in the terminal,\n"
	      "  perfboard report app.perfboard              read the result,\n"
	      "  perfboard view app.perfboard                and explore it in a browser\n\n"
	      "`perfboard COMMAND --help` explains a command; --version prints the version.\n"
	      "Exit status: 0 success, 1 failure, 2 bad usage, 3 --fail-above exceeded,\n"
	      "4 the server has no such baseline.\n",
	      stream);
}

static struct error *dispatch(int argc, char **argv, int *status)
{
	for (const struct command *const *command = commands; *command; command++) {
		if (text_equals(argv[0], (*command)->name))
			return (*command)->run(argc, argv, status);
	}
	if (text_equals(argv[0], "help") && argc == 2)
		return dispatch(2, (char *[]){argv[1], "--help", NULL}, status);
	if (text_equals(argv[0], "--version"))
		puts("perfboard " PERFBOARD_VERSION);
	else if (text_index(argv[0], (const char *[]){"--help", "-h", "help"}, 3) >= 0)
		print_help(stdout);
	else
		return error_create(ERROR_INVALID, "See `perfboard --help`.",
				    "There is no command \"%s\"", argv[0]);
	return NULL;
}

void command_print_error(const struct error *error)
{
	AUTO_FREE char *message = text_printable(error->message);
	AUTO_FREE char *remedy = text_copy(error->remedy);
	char *rest = remedy;

	fprintf(stderr, "perfboard: %s.\n", message);
	for (const char *line; (line = strsep(&rest, "\n"));) {
		AUTO_FREE char *printable = text_printable(line);

		fprintf(stderr, "%s\n", printable);
	}
}

int main(int argc, char **argv)
{
	int status = EXIT_STATUS_SUCCESS;

	if (argc < 2) {
		print_help(stderr);
		return EXIT_STATUS_USAGE;
	}

	AUTO(error) struct error *error = dispatch(argc - 1, argv + 1, &status);

	if (!error && (fflush(stdout) != 0 || ferror(stdout)))
		error = error_from_errno(errno, "Check that the disk has room.",
					 "Cannot write to standard output");
	if (!error)
		return status;
	command_print_error(error);
	if (status == EXIT_STATUS_REFUSED)
		return status;
	return error->kind == ERROR_INVALID ? EXIT_STATUS_USAGE : EXIT_STATUS_FAILURE;
}
