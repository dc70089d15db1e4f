#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>

#include "cli/commands.h"
#include "cli/data_flag.h"
#include "core/base/file.h"
#include "core/base/json.h"
#include "core/base/path.h"
#include "core/query/units.h"
#include "store/backup.h"

#define PLACE_REMEDY "Choose a folder that exists, has room, and can be written to."

static struct error *write_archive(const char *folder, int fd, const char *name, char **out)
{
	AUTO(archive) struct archive archive = {.fd = fd, .name = name};
	AUTO(backup_summary) struct backup_summary summary = {0};

	/* These become failed writes, which are explained. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	TRY(data_flag_become_owner(folder));
	TRY(backup_write(folder, &archive, &summary));
	VECTOR_EACH(warning, &summary.warnings) {
		AUTO_FREE char *printable = text_printable(*warning);

		fprintf(stderr, "Warning: %s\n", printable);
	}

	AUTO_FREE char *size = units_format((double)archive.size, "bytes");

	*out = text_format("Saved the catalog and %" PRId64 " run%s, %s in all.", summary.run_count,
			   summary.run_count == 1 ? "" : "s", size);
	return NULL;
}

/* It gives up root for good, so its parent is left to name the file. Reports one JSON object. */
static _Noreturn void run_writer(const char *folder, int fd, const char *name, int report_fd)
{
	char *summary = NULL;
	struct error *error = write_archive(folder, fd, name, &summary);
	json_t *report = error ? error_to_json(error) : json_pack("{ss}", "summary", summary);

	_exit(json_dumpfd(report, report_fd, 0) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

/* Returns whether the child ended by itself. Either way it is gone. */
static bool wait_for_writer(pid_t child, const sigset_t *signals)
{
	int received = SIGCHLD;

	while (received == SIGCHLD) {
		if (waitpid(child, NULL, WNOHANG) == child)
			return true;
		sigwait(signals, &received);
	}
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	return false;
}

static struct error *write_in_child(const char *folder, int fd, const char *name,
				    const sigset_t *signals, char **summary)
{
	AUTO_FD int report_fd = memfd_create("report", MFD_CLOEXEC);
	pid_t child = report_fd < 0 ? -1 : fork();

	if (child < 0)
		return error_from_errno(errno, "Raise the limit on processes (ulimit).",
					"Cannot start the backup");
	if (child == 0) {
		sigprocmask(SIG_UNBLOCK, signals, NULL);
		run_writer(folder, fd, name, report_fd);
	}

	bool has_ended = wait_for_writer(child, signals);
	AUTO_JSON json_t *report =
		lseek(report_fd, 0, SEEK_SET) == 0 ? json_loadfd(report_fd, 0, NULL) : NULL;

	if (!has_ended || !report)
		return error_create(ERROR_FAILED, "Run it again.",
				    "The backup was interrupted, so none was made");
	*summary = text_printable(json_get_text(report, "summary") ?: "");
	return (*summary)[0] ? NULL : error_from_json(report);
}

static struct error *publish(int fd, const char *draft, const char *path)
{
	AUTO_FREE char *folder = path_directory(path);
	AUTO_FD int folder_fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fsync(fd) != 0 || rename(draft, path) != 0)
		return error_from_errno(errno, PLACE_REMEDY, "Cannot write %s", path);
	/* Some file systems cannot, and the file is whole in any case. */
	if (folder_fd >= 0)
		fsync(folder_fd);
	return NULL;
}

static struct error *write_file(const char *folder, const char *path, char **summary)
{
	AUTO_FREE char *draft = text_format("%s.partial-XXXXXX", path);
	static const int awaited[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP};
	sigset_t signals;

	/* One that was ignored, as under nohup, stays so. */
	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&signals);
	for (size_t i = 0; i < ARRAY_LENGTH(awaited); i++) {
		struct sigaction action;

		if (sigaction(awaited[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(&signals, awaited[i]);
	}
	sigprocmask(SIG_BLOCK, &signals, NULL);

	AUTO_FD int fd = mkostemp(draft, O_CLOEXEC);

	if (fd < 0)
		return error_from_errno(errno, PLACE_REMEDY, "Cannot create %s", path);

	struct error *error = write_in_child(folder, fd, path, &signals, summary);

	if (!error)
		error = publish(fd, draft, path);
	if (error)
		unlink(draft);
	return error;
}

static bool is_replaceable(const char *path)
{
	AUTO_FD int fd = file_open_regular(path);
	char start[sizeof(BACKUP_LABEL_NAME)];
	ssize_t size = fd < 0 ? -1 : read(fd, start, sizeof(start));

	return size == 0 ||
	       (size == sizeof(start) && memcmp(start, BACKUP_LABEL_NAME, sizeof(start)) == 0);
}

static struct error *choose_path(const char *given, char **out)
{
	AUTO_FREE char *path = flag_path(given);
	char name[sizeof("perfboard-YYYY-MM-DD-HHMMSS.tar")];
	time_t now = time(NULL);
	struct stat status;
	bool exists = stat(path, &status) == 0;

	strftime(name, sizeof(name), "perfboard-%Y-%m-%d-%H%M%S.tar", localtime(&now));
	if (exists ? S_ISDIR(status.st_mode) : text_ends_with(path, "/")) {
		*out = path_join(path, name);
		return file_make_directories(path, 0700);
	}
	if (exists && !is_replaceable(path))
		return error_create(ERROR_INVALID,
				    "Choose another file name, or - for standard output.",
				    "%s exists and is not a backup, so it is not replaced", path);
	/* Through a symbolic link, it replaces the target. */
	*out = (exists ? realpath(path, NULL) : NULL) ?: TAKE(path);
	return NULL;
}

static struct error *write_to_output(const char *folder, char **summary)
{
	struct stat status;

	if (isatty(STDOUT_FILENO))
		return error_create(ERROR_INVALID, "Name a file, or pipe it into another command.",
				    "A backup is not written to a terminal");
	/* The shell made it by the umask. */
	if (fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode))
		fchmod(STDOUT_FILENO, 0600);
	return write_archive(folder, STDOUT_FILENO, "standard output", summary);
}

static struct error *back_up(const char *folder, const char *destination)
{
	AUTO_FREE char *summary = NULL;
	AUTO_FREE char *path = NULL;

	if (!text_equals(destination, "-")) {
		TRY(choose_path(destination, &path));
		TRY(write_file(folder, path, &summary));
		puts(path);
	} else {
		TRY(write_to_output(folder, &summary));
	}
	fprintf(stderr, "%s It holds secrets: keep it private.\n", summary);
	return NULL;
}

static struct error *run_backup(int argc, char **argv, int *status)
{
	const char *data = NULL;
	AUTO(text_list) struct text_list places = {0};
	const struct flag flags[] = {
		data_flag(&data),
		{"output", 'o', "FILE", "Another way to say where it goes.", .values = &places},
		{0},
	};
	const struct usage usage = {
		.synopsis = "backup (FILE | FOLDER | -) [--data DIR]",
		.description =
			"Saves a server's catalog, runs and generated TLS key as one tar file,\n"
			"whether or not it is running, and prints the file's path. In a folder, "
			"the\n"
			"file is named by the date and time; - is standard output. An older "
			"backup\n"
			"of the same name is replaced once the new one is whole.",
		.examples = "  sudo perfboard backup /var/backups/perfboard/\n"
			    "  sudo perfboard backup - | ssh vault 'cat >perfboard.tar'",
		.flags = flags,
	};
	AUTO_FREE char *folder = NULL;

	(void)status;
	TRY(flags_parse(&usage, argc, argv, &places));
	if (places.count != 1 || !places.items[0][0])
		return usage_error(&usage, "Name one file or folder for the backup");
	TRY(data_flag_find(data, &folder));
	return back_up(folder, places.items[0]);
}

const struct command backup_command = {"backup", "Save a server's data as one file", run_backup};
