#include <stdio.h>
#include <string.h>

#include "cli/follow_task.h"
#include "cli/scratch_run.h"
#include "cli/submission.h"
#include "core/base/path.h"
#include "store/run_file.h"

/* With several nodes, out.perfboard becomes out-NODE.perfboard. */
static char *output_path(const char *output, const json_t *run, size_t run_count)
{
	AUTO_FREE char *path = flag_path(output);
	AUTO_FREE char *node = text_copy(json_get_text(json_object_get(run, "node"), "name"));
	const char *dot = strrchr(path_base(path), '.');
	size_t stem_size = dot ? (size_t)(dot - path) : strlen(path);

	if (run_count == 1 || !node)
		return TAKE(path);
	for (char *slash; (slash = strchr(node, '/'));)
		*slash = '_';
	return text_format("%.*s-%s%s", (int)stem_size, path, node, path + stem_size);
}

/* By the rules of `record`: only a run is replaced. */
static struct error *check_output(const char *path)
{
	AUTO(run_writer) struct run_writer *writer = NULL;

	return run_writer_create(path, RUN_SURVIVES_KILL, &writer);
}

static struct error *download_runs(const char *output, struct remote *remote, const json_t *runs)
{
	for (size_t i = 0; i < json_array_size(runs); i++) {
		const json_t *run = json_array_get(runs, i);
		AUTO_FREE char *path = output_path(output, run, json_array_size(runs));
		AUTO_FREE char *printable = text_printable(path);

		if (!json_get_bool(run, "has_data"))
			continue;
		TRY(check_output(path));
		TRY(remote_download(remote, json_get_integer(run, "id"), path));
		fprintf(stderr, "Saved %s\n", printable);
	}
	return NULL;
}

/* A series holds uploads, so the run joins it as a copy, whose label says where it ran. */
static struct error *upload_copy(const struct submission *submission, struct remote *remote,
				 const json_t *run, const char *path, json_t *copies)
{
	const char *node = json_get_text(json_object_get(run, "node"), "name");
	struct submission upload = *submission;
	AUTO(text_list) struct text_list labels = {0};
	AUTO(text_list) struct text_list files = {0};

	if (node)
		text_list_adopt(&labels, text_format("node=%s", node));
	VECTOR_EACH(label, &submission->labels)
		text_list_add(&labels, *label);
	text_list_add(&files, path);
	upload.labels = labels;
	/* A name is for the task: the copy has that of the series. */
	upload.fields = NULL;
	TRY(remote_download(remote, json_get_integer(run, "id"), path));
	return submission_upload(&upload, remote, &files, copies);
}

/* Each run that is done is replaced in `runs` by its copy in the series. */
static struct error *join_series(const struct submission *submission, struct remote *remote,
				 json_t *runs)
{
	AUTO_JSON json_t *copies = json_array();

	for (size_t i = 0; i < json_array_size(runs); i++) {
		const json_t *run = json_array_get(runs, i);
		AUTO(scratch_run) struct scratch_run scratch = {0};

		if (!text_equals(json_get_text(run, "state"), "done") ||
		    !json_get_bool(run, "has_data"))
			continue;
		TRY(scratch_run_init(&scratch, json_get_integer(run, "id")));
		TRY(upload_copy(submission, remote, run, scratch.path, copies));
		json_array_set(runs, i, json_array_get(copies, json_array_size(copies) - 1));
	}
	return NULL;
}

/* With a series, standard output is for the links to the copies. */
static void announce(const struct submission *submission, const json_t *run)
{
	const char *url = json_get_text(run, "url");
	AUTO_FREE char *printable = text_printable(url ? url : "");

	if (submission->series)
		fprintf(stderr, "Started %s\n", printable);
	else
		submission_print_link(submission, run);
}

static json_t *compose_task(const struct submission *submission)
{
	json_t *body = json_copy(submission->fields);

	if (submission->nodes.count)
		json_object_set_new(body, "nodes", json_text_list(&submission->nodes));
	if (submission->labels.count)
		json_object_set_new(body, "labels", json_text_list(&submission->labels));
	if (submission->project)
		json_set_text(body, "project", submission->project);
	if (submission->template)
		json_set_text(body, "template", submission->template);
	return body;
}

static struct error *create_task(struct remote *remote, const json_t *body, json_t **task)
{
	/* Without the answer, an interrupt would not know which task to stop. */
	struct error *error =
		remote_send(remote, (struct http_request){.path = "tasks", .json = body},
			    REMOTE_TO_THE_END, task);

	if (!error || error->kind != ERROR_FAILED || !text_equals(error->field, "command"))
		return error;

	AUTO_FREE char *remedy = text_copy(error->remedy ? error->remedy : "");

	return error_with_remedy(
		error,
		"%s\nPaths are the node's. For a program that is only here, submit a recording.",
		remedy);
}

struct error *submission_start_task(const struct submission *submission, struct remote *remote,
				    json_t *runs, int *status)
{
	AUTO_FREE char *output = submission->output ? flag_path(submission->output) : NULL;
	AUTO_JSON json_t *body = compose_task(submission);
	AUTO_JSON json_t *task = NULL;
	size_t index;
	json_t *run;

	if (output)
		TRY(check_output(output));
	if (submission->series)
		TRY(submission_ask_limit(submission, remote, &(int64_t){0}));
	TRY(create_task(remote, body, &task));
	json_array_foreach(json_object_get(task, "history"), index, run) {
		if (json_get_integer(run, "round") > 1)
			continue;
		json_array_append(runs, run);
		announce(submission, run);
	}
	if (submission->no_wait)
		return NULL;
	TRY(follow_task(remote, runs, status));
	if (output)
		TRY(download_runs(output, remote, runs));
	return submission->series ? join_series(submission, remote, runs) : NULL;
}
