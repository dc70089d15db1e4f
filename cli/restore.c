#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>

#include "cli/commands.h"
#include "cli/data_flag.h"
#include "cli/packaged.h"
#include "store/backup.h"
#include "web/secret.h"

static struct error *open_backup(const char *given, const char *path, int *out)
{
	if (text_equals(given, "-") && isatty(STDIN_FILENO))
		return error_create(ERROR_INVALID, "Name a file, or pipe one in.",
				    "A backup is not read from a terminal");
	*out = text_equals(given, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	if (*out < 0)
		return error_from_errno(errno, "Check the path and its permissions.",
					"Cannot open %s", path);
	return NULL;
}

static char *describe(const struct backup_summary *summary)
{
	time_t seconds = summary->created_at / 1000;
	const struct tm *local = localtime(&seconds);
	char date[64] = "an unknown date";

	if (local)
		strftime(date, sizeof(date), "%Y-%m-%d %H:%M %Z", local);
	return text_format("the backup of %s, with %" PRId64 " run%s", date, summary->run_count,
			   summary->run_count == 1 ? "" : "s");
}

static struct error *check(struct archive *archive)
{
	AUTO(backup_summary) struct backup_summary summary = {0};

	TRY(secrets_init());
	TRY(backup_check(archive, &summary));

	AUTO_FREE char *description = describe(&summary);

	fprintf(stderr, "Checked %s. It is whole.\n", description);
	return NULL;
}

static struct error *restore(struct archive *archive, const char *data, bool replaces)
{
	AUTO(backup_summary) struct backup_summary summary = {0};
	AUTO_FREE char *folder = NULL;

	signal(SIGXFSZ, SIG_IGN);
	TRY(data_flag_find(data, &folder));
	TRY(data_flag_become_owner(folder));
	TRY(backup_restore(folder, archive, replaces, &summary));

	AUTO_FREE char *description = describe(&summary);
	AUTO_FREE char *place = text_printable(folder);
	AUTO_FREE char *aside = summary.aside ? text_printable(summary.aside) : NULL;

	fprintf(stderr, "Restored %s, into %s.\n", description, place);
	if (aside)
		fprintf(stderr, "What was there is now in %s. Delete that when all is well.\n",
			aside);
	fputs("Passwords, tokens and nodes are as they were then: revoke again what you revoked "
	      "since.\n",
	      stderr);
	if (!data && access(PACKAGED_AGENT_CONFIG, F_OK) == 0)
		fputs("Now run `sudo systemctl start perfboard-server`; or, if the backup is of "
		      "another installation, `sudo perfboard-setup --rejoin`.\n",
		      stderr);
	return NULL;
}

static struct error *run_restore(int argc, char **argv, int *status)
{
	const char *data = NULL;
	const char *replace = NULL;
	const char *only_check = NULL;
	const struct flag flags[] = {
		data_flag(&data),
		{"replace", 0, NULL,
		 "Go on although the folder holds data. That is moved to a folder inside it, and "
		 "not deleted.",
		 &replace},
		{"check", 0, NULL, "Only check that the backup is whole and unchanged.",
		 &only_check},
		{0},
	};
	const struct usage usage = {
		.synopsis = "restore (FILE | -) [--replace | --check] [--data DIR]",
		.description = "Checks a file made by `perfboard backup`, and then makes it the "
			       "data of a\n"
			       "server, which must be stopped. - is standard input.",
		.examples = "  sudo systemctl stop perfboard-server\n"
			    "  sudo perfboard restore --replace perfboard.tar\n"
			    "  sudo systemctl start perfboard-server",
		.flags = flags,
	};
	AUTO(text_list) struct text_list operands = {0};

	(void)status;
	TRY(flags_parse(&usage, argc, argv, &operands));
	if (operands.count != 1)
		return usage_error(&usage, "Name one backup");

	const char *given = operands.items[0];
	AUTO_FREE char *path =
		text_equals(given, "-") ? text_copy("Standard input") : flag_path(given);
	AUTO_FD int fd = -1;

	/* Before root is given up, since a backup is usually root's alone. */
	TRY(open_backup(given, path, &fd));

	AUTO(archive) struct archive archive = {.fd = fd, .name = path};

	return only_check ? check(&archive) : restore(&archive, data, replace != NULL);
}

const struct command restore_command = {"restore", "Bring a backup back", run_restore};
