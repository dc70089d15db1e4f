/* Run files on their way into the server and out of it. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>

#include "store/data_folder.h"
#include "store/run_file.h"
#include "tasks/upload.h"
#include "web/api_projects.h"
#include "web/api_runs.h"
#include "web/handlers.h"
#include "web/task_json.h"

enum {
	FILE_STEM_LIMIT_BYTES = 100
};

static struct error *enter_gate(struct server *server)
{
	if (gate_enter(&server->file_gate))
		return NULL;
	return error_create(ERROR_BUSY, "Try again in a moment.",
			    "Too many run files are waiting to be checked or copied");
}

/* Leaves *out NULL if the parameter is absent. */
static struct error *read_name(const struct request *request, const char *parameter,
			       const char *noun, char **out)
{
	const char *typed = request_parameter(request, parameter);

	return typed ? error_with_field(given_name_parse(typed, noun, out), parameter) : NULL;
}

/* Leaves *out NULL if none is named, and fails if the caller may not add to it. */
static struct error *read_series(const struct request *request, char **out)
{
	TRY(read_name(request, "series", "series", out));
	if (!*out)
		return NULL;
	/* So that `latest:SERIES,KEY=VALUE` reads in one way only. */
	if (strchr(*out, '='))
		return error_with_field(error_create(ERROR_INVALID, "Give KEY=VALUE as a label.",
						     "A series' name cannot have \"=\""),
					"series");
	return catalog_check_series(request->server->catalog, *out, &request->user);
}

struct error *api_upload_options(struct request *request, json_t **out)
{
	AUTO(text_list) struct text_list series = {0};
	AUTO_FREE char *wanted = NULL;

	TRY(read_series(request, &wanted));
	TRY(catalog_list_series(request->server->catalog, &request->user, &series));
	*out = json_pack("{s:I, s:o}", "limit_bytes",
			 (json_int_t)request->server->upload_limit_bytes, "series",
			 json_text_list(&series));
	return NULL;
}

static struct error *store_in_turn(struct server *server, const struct upload *upload,
				   int64_t *run_id)
{
	if (upload->series && upload->name)
		return error_with_field(error_create(ERROR_INVALID, "Leave the name out.",
						     "A run in a series has the series' name"),
					"name");
	TRY(enter_gate(server));

	struct error *error = upload_store(server->catalog, upload, run_id);

	gate_leave(&server->file_gate);
	return error;
}

static struct error *describe_upload(struct request *request, int64_t run_id, const char *project,
				     json_t **out)
{
	struct catalog *catalog = request->server->catalog;
	AUTO(run) struct run run = {0};
	AUTO(task) struct task task = {0};

	TRY(catalog_get_run(catalog, run_id, &run));
	if (project)
		TRY(catalog_set_task_project(catalog, run.task_id, project, request->user.id));
	TRY(catalog_get_task_without_runs(catalog, run.task_id, &task));
	request_set_subject(request, "run %" PRId64 " (%s)", run.id, task.name);
	*out = run_to_json(request, &task, &run);
	return NULL;
}

struct error *api_upload_run(struct request *request, json_t **out)
{
	struct server *server = request->server;
	AUTO(text_list) struct text_list labels = {0};
	AUTO_FREE char *series = NULL;
	AUTO_FREE char *name = NULL;
	AUTO_FREE char *project = NULL;
	const char *content_type = request_header(request, "Content-Type");
	int64_t run_id = 0;

	if (content_type && text_starts_with(content_type, "multipart/"))
		return error_create(ERROR_INVALID,
				    "Send the file as the whole body: `curl --data-binary @FILE`.",
				    "An upload is not a multipart form");
	TRY(read_series(request, &series));
	TRY(read_name(request, "name", "task", &name));
	TRY(read_labels(request, &labels));
	TRY(project_name_parse(request, request_parameter(request, "project"), &project));

	const struct upload upload = {
		.path = request->upload_path,
		.file_name = request_parameter(request, "file"),
		.name = name,
		.series = series,
		.labels = &labels,
		.user = &request->user,
		.data_folder = server->data_folder,
		.memory_limit_bytes = profile_cache_run_limit(server->cache),
	};

	TRY(store_in_turn(server, &upload, &run_id));
	return describe_upload(request, run_id, project, out);
}

/* "nightly-build-12.perfboard": letters of any script, and nothing that a shell would mind. */
static char *download_name(const struct task *task, const struct run *run)
{
	AUTO_FREE char *valid = text_to_utf8(task->name, strlen(task->name));
	AUTO_FREE char *name = text_as_seen(valid);
	AUTO(buffer) struct buffer stem = {0};

	text_cut(name, FILE_STEM_LIMIT_BYTES);
	for (const char *next = name; *next; next++) {
		unsigned char byte = (unsigned char)*next;

		if (!isascii(byte) || isalnum(byte) || (stem.size && strchr("._", byte)))
			buffer_append_byte(&stem, *next);
		else if (stem.size && stem.bytes[stem.size - 1] != '-')
			buffer_append_byte(&stem, '-');
	}
	if (!text_ends_with(buffer_text(&stem), "-"))
		buffer_append_text(&stem, stem.size ? "-" : "run-");
	return text_format("%s%" PRId64 ".perfboard", stem.bytes, run->id);
}

/* The copy has no name by the time that it is sent, so it goes when the download ends. */
static struct error *open_copy(struct server *server, const char *path, const json_t *facts,
			       int *fd)
{
	AUTO_FREE char *copy_path = NULL;

	TRY(enter_gate(server));

	struct error *error = data_folder_create_draft(server->data_folder, &copy_path, fd);

	if (!error) {
		error = run_file_copy(path, copy_path, facts);
		unlink(copy_path);
	}
	gate_leave(&server->file_gate);
	return error;
}

static struct error *open_original(const char *path, int *fd)
{
	TRY(run_file_recover(path));
	*fd = open(path, O_RDONLY | O_CLOEXEC);
	if (*fd < 0)
		return error_from_errno(errno, "It may have been deleted.", "Cannot open the run");
	return NULL;
}

struct error *api_download_run(struct request *request, json_t **out)
{
	struct run *run = request->run;
	const struct task *task = &request->task;
	AUTO_FREE char *path = data_folder_run_path(request->server->data_folder, run->id);
	AUTO_FREE char *name = download_name(task, run);
	AUTO_JSON json_t *facts = json_object();
	AUTO_FD int fd = -1;

	(void)out;
	TRY(require_data(request, run));
	if ((run->remarks.work_count > 0 || run->remarks.work_unit) &&
	    run_work_count(run, task) > 0)
		json_object_set_new(
			facts, "work",
			work_to_json(run_work_count(run, task), run_work_unit(run, task)));
	if (run_has_ended(run) && !json_object_size(facts))
		TRY(open_original(path, &fd));
	else
		TRY(open_copy(request->server, path, facts, &fd));
	request_reply_with_file(request, fd_take(&fd), "application/octet-stream", name);
	return NULL;
}
