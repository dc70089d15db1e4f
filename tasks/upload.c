#include "tasks/upload.h"

#include <string.h>
#include <sys/stat.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/path.h"
#include "core/profile/task_options.h"
#include "core/query/figures.h"
#include "store/run_file.h"
#include "tasks/conversion.h"
#include "tasks/recorded_run.h"

#define RUN_SUFFIX ".perfboard"
#define DATABASE_MAGIC "SQLite format 3"

enum {
	SHOWN_LIMIT_BYTES = 200
};

/* Text from outside as one short line, or NULL if there is none. The caller frees it. */
static char *shown_text(const char *text)
{
	AUTO_FREE char *trimmed = text_as_seen(text ? text : "");
	AUTO_FREE char *line = text_printable(trimmed);

	text_cut(line, SHOWN_LIMIT_BYTES);
	return line[0] ? TAKE(line) : NULL;
}

/* The sender knows the file by its own name, and not by its place in the data folder. */
static struct error *blame_file(struct error *error, const char *path, const char *file_name)
{
	const char *shown = file_name ? file_name : "The file";
	const char *found = strstr(error->message, path);
	const char *before = error->message;

	if (found)
		text_replace(&error->message, text_format("%.*s%s%s", (int)(found - before), before,
							  shown, found + strlen(path)));
	return conversion_blame_upload(error);
}

static bool is_database(int fd)
{
	char head[sizeof(DATABASE_MAGIC)] = "";

	return pread(fd, head, sizeof(head), 0) > 0 &&
	       memcmp(head, DATABASE_MAGIC, sizeof(head)) == 0;
}

static struct error *import_profile(const struct upload *upload, int fd, struct profile **out)
{
	AUTO_FREE char *folder = path_directory(upload->path);
	AUTO_FREE char *path = text_format("%s.imported.new", upload->path);
	const struct conversion conversion = {
		.input_fd = fd,
		.name = upload->path,
		.has_one_column = upload->has_one_column,
		.is_sealed = true,
		.scratch_parent = folder,
		.run_limit_bytes = upload->memory_limit_bytes,
	};
	AUTO_JSON json_t *outcome = NULL;

	TRY(conversion_run(&conversion, path, &outcome));

	struct error *error = run_file_load_within(path, upload->memory_limit_bytes, out);

	unlink(path);
	return error;
}

static struct error *read_profile(const struct upload *upload, struct profile **out)
{
	AUTO_FD int fd = file_open_regular(upload->path);
	struct stat status;

	if (stat(upload->path, &status) == 0 && status.st_size == 0)
		return error_create(ERROR_INVALID, "Send the file as the request's whole body.",
				    "%s is empty", upload->path);
	if (!is_database(fd))
		return import_profile(upload, fd, out);
	return run_file_load_within(upload->path, upload->memory_limit_bytes, out);
}

/* Files are often named for what tells them apart, as in before.perfboard. */
static void name_task(const struct upload *upload, const char *file_name, struct task_spec *spec)
{
	const char *given = upload->series ? upload->series : upload->name;

	if (given) {
		text_replace(&spec->name, text_copy(given));
	} else if (!spec->name && file_name) {
		spec->name = text_copy(file_name);
		if (text_ends_with(spec->name, RUN_SUFFIX))
			spec->name[strlen(spec->name) - strlen(RUN_SUFFIX)] = '\0';
	}

	AUTO_FREE char *title = task_spec_title(spec);

	text_replace(&spec->name, shown_text(title));
	if (!spec->name)
		spec->name = text_copy("Upload");
}

/* A count that differs from the task's was set afterwards, and so holds for a run cut short. */
static void read_work(const struct profile *profile, const struct task_spec *spec, struct run *run)
{
	const json_t *fact = json_object_get(profile->facts, "work");
	AUTO(task_spec) struct task_spec checked = {0};
	AUTO_JSON json_t *count = json_quantity(json_get_number(fact, "count"));

	error_destroy(task_option_set_json(task_option_by_field("work_count"), count, &checked));
	if (checked.work_count == spec->work_count)
		run->upload.work_count = checked.work_count;
	else
		run->remarks.work_count = checked.work_count;
	run->upload.work_unit = shown_text(json_get_text(fact, "unit"));
}

static void describe_run(const struct upload *upload, const struct profile *profile,
			 struct task_spec *spec, struct run *run)
{
	recorded_run_spec(profile, spec);
	name_task(upload, run->upload.file_name, spec);
	run->status = recorded_run_status(profile);
	run->status.finished_at = clock_unix_ms();
	run->upload.host =
		shown_text(json_get_text(json_object_get(profile->facts, "machine"), "hostname"));
	run->upload.repeat = spec->repeat;
	run->upload.duration_s = spec->duration_s;
	read_work(profile, spec, run);
	VECTOR_EACH(label, upload->labels)
		text_list_add(&run->remarks.labels, *label);
}

struct error *upload_store(struct catalog *catalog, const struct upload *upload, int64_t *run_id)
{
	AUTO(profile) struct profile *profile = NULL;
	AUTO(task_spec) struct task_spec spec = {0};
	AUTO(run) struct run run = {0};

	run.upload.file_name = shown_text(upload->file_name ? path_base(upload->file_name) : NULL);

	struct error *error = read_profile(upload, &profile);

	if (error)
		return blame_file(error, upload->path, run.upload.file_name);
	describe_run(upload, profile, &spec, &run);

	AUTO_JSON json_t *figures = figures_digest(profile);
	AUTO_FREE char *draft_path = text_format("%s.checked.new", upload->path);
	const struct upload_entry entry = {upload->user, upload->series,      &spec,
					   figures,	 upload->data_folder, draft_path};

	error = run_file_save(draft_path, profile);
	if (!error)
		error = catalog_add_upload(catalog, &entry, &run);
	unlink(draft_path);
	*run_id = run.id;
	return error;
}
