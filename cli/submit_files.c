#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "cli/submission.h"
#include "core/base/path.h"
#include "store/run_file.h"

#define DASHES_REMEDY "Give a run file. To profile a program, put -- before it."

enum {
	/* The server checks all of a file before it answers, and others may be ahead. */
	CHECKING_LIMIT_S = 600
};

static struct error *check_file(const char *path, int64_t limit_bytes)
{
	struct stat status;

	if (stat(path, &status) != 0 || access(path, R_OK) != 0)
		return error_from_errno(errno, DASHES_REMEDY, "Cannot open %s", path);
	if (!S_ISREG(status.st_mode))
		return error_create(ERROR_FAILED, DASHES_REMEDY, "%s is not a file", path);
	/* This also mends a run whose recorder was killed. Other files are the server's to judge.
	 */
	if (!run_file_is_run(path) && (status.st_mode & S_IXUSR))
		return error_create(ERROR_FAILED, DASHES_REMEDY, "%s is not a Perfboard run", path);
	if (status.st_size > limit_bytes)
		return error_create(ERROR_TOO_LARGE,
				    "Record a shorter run, or ask an admin to raise --max-upload.",
				    "%s is larger than the server's limit of %" PRId64 " MiB", path,
				    limit_bytes >> 20);
	return NULL;
}

struct error *submission_ask_limit(const struct submission *submission, struct remote *remote,
				   int64_t *limit_bytes)
{
	AUTO(buffer) struct buffer route = {0};
	AUTO_JSON json_t *options = NULL;

	buffer_append_text(&route, "upload-options");
	remote_add_parameter(&route, "series", submission->series);
	TRY(remote_send(remote, (struct http_request){.path = route.bytes}, REMOTE_ONCE, &options));
	*limit_bytes = json_get_integer(options, "limit_bytes");
	return NULL;
}

static struct error *send_file(const struct submission *submission, struct remote *remote,
			       const char *path, json_t **run)
{
	AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
	AUTO(buffer) struct buffer route = {0};
	struct stat status;

	if (fd < 0 || fstat(fd, &status) != 0)
		return error_from_errno(errno, DASHES_REMEDY, "Cannot open %s", path);
	buffer_append_text(&route, "runs");
	remote_add_parameter(&route, "file", path_base(path));
	remote_add_parameter(&route, "name", json_get_text(submission->fields, "name"));
	remote_add_parameter(&route, "series", submission->series);
	remote_add_parameter(&route, "project", submission->project);
	VECTOR_EACH(label, &submission->labels)
		remote_add_parameter(&route, "label", *label);

	const struct http_request request = {.path = route.bytes,
					     .file = &(struct file_range){fd, 0, status.st_size},
					     .silence_limit_s = CHECKING_LIMIT_S};

	return remote_send(remote, request, REMOTE_ONCE, run);
}

static void print_upload(const char *path, const json_t *run)
{
	const char *series = json_get_text(run, "series");
	AUTO(buffer) struct buffer line = {0};

	buffer_format(&line, "Uploaded %s", path_base(path));
	if (json_is_integer(json_object_get(run, "samples")))
		buffer_format(&line, ", %" PRId64 " samples", json_get_integer(run, "samples"));
	if (series)
		buffer_format(&line, ", as number %" PRId64 " of the series %s",
			      json_get_integer(run, "number"), series);

	AUTO_FREE char *printable = text_printable(line.bytes);

	fprintf(stderr, "%s.\n", printable);
}

struct error *submission_upload(const struct submission *submission, struct remote *remote,
				const struct text_list *files, json_t *runs)
{
	AUTO(text_list) struct text_list paths = {0};
	int64_t limit_bytes = 0;

	TRY(submission_ask_limit(submission, remote, &limit_bytes));
	VECTOR_EACH(file, files) {
		text_list_adopt(&paths, flag_path(*file));
		TRY(check_file(VECTOR_LAST(&paths), limit_bytes));
	}
	VECTOR_EACH(path, &paths) {
		json_t *run = NULL;

		TRY(send_file(submission, remote, *path, &run));
		json_array_append_new(runs, run);
		print_upload(*path, run);
		submission_print_link(submission, run);
	}
	return NULL;
}
