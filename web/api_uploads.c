/* Run files on their way into the server and out of it. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>

#include "core/query/selection.h"
#include "store/data_folder.h"
#include "store/run_file.h"
#include "tasks/upload.h"
#include "web/api_projects.h"
#include "web/api_runs.h"
#include "web/handlers.h"
#include "web/run_files.h"
#include "web/task_json.h"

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
	TRY(enter_file_gate(server));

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
	bool has_one_column = false;
	int64_t run_id = 0;

	TRY(refuse_multipart(request));
	TRY(read_series(request, &series));
	TRY(read_name(request, "name", "task", &name));
	TRY(read_labels(request, &labels));
	TRY(selection_read_switch(request_parameter(request, "one_column"), "one_column",
				  &has_one_column));
	TRY(project_name_parse(request, request_parameter(request, "project"), &project));

	const struct upload upload = {
		.path = request->upload_path,
		.file_name = request_parameter(request, "file"),
		.name = name,
		.series = series,
		.has_one_column = has_one_column,
		.labels = &labels,
		.user = &request->user,
		.data_folder = server->data_folder,
		.memory_limit_bytes = profile_cache_run_limit(server->cache),
	};

	TRY(store_in_turn(server, &upload, &run_id));
	return describe_upload(request, run_id, project, out);
}

/* The copy has no name by the time that it is sent, so it goes when the download ends. */
static struct error *open_copy(struct server *server, const char *path, const json_t *facts,
			       bool has_source, int *fd)
{
	AUTO_FREE char *copy_path = NULL;

	TRY(enter_file_gate(server));

	struct error *error = data_folder_create_draft(server->data_folder, &copy_path, fd);

	if (!error) {
		error = run_file_copy(path, copy_path, facts);
		if (!error && !has_source)
			error = run_file_strip_source(copy_path);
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
	AUTO_FREE char *name = download_name(task->name, run->id, ".perfboard");
	AUTO_JSON json_t *facts = json_object();
	AUTO_FD int fd = -1;
	bool has_source = true;

	(void)out;
	TRY(read_source_switch(request, &has_source));
	TRY(require_data(request, run));
	if ((run->remarks.work_count > 0 || run->remarks.work_unit) &&
	    run_work_count(run, task) > 0)
		json_object_set_new(
			facts, "work",
			work_to_json(run_work_count(run, task), run_work_unit(run, task)));
	if (run_has_ended(run) && has_source && !json_object_size(facts))
		TRY(open_original(path, &fd));
	else
		TRY(open_copy(request->server, path, facts, has_source, &fd));
	request_reply_with_file(request, fd_take(&fd), "application/octet-stream", name);
	return NULL;
}
