#include "agent/process/job_metrics.h"

#include "agent/perf/event_names.h"
#include "agent/process/cpu_identity.h"
#include "agent/process/owned_path.h"
#include "core/base/file.h"
#include "core/base/name_list.h"
#include "core/metrics/definitions.h"
#include "core/metrics/set_file.h"

static struct error *read_own_file(const struct job *job, const char *path, struct buffer *out)
{
	bool is_for_another = geteuid() == 0 && job->account->uid != 0;
	AUTO(file_owner) struct file_owner owner = file_owner_of_account(job->account->uid);
	struct file_rights rights = {0};

	file_rights_use(&rights, &owner);

	AUTO_FD int fd =
		is_for_another ? owned_path_open(&owner, NULL, path) : file_open_regular(path);

	file_rights_use(&rights, NULL);
	file_rights_deinit(&rights);
	if (fd < 0)
		return error_create(ERROR_INVALID, "Check the path and the file's permissions.",
				    "%s is not a file that the account %s can read", path,
				    job->account->name);

	struct error *error = file_read_fd(fd, path, METRIC_FILE_LIMIT_BYTES, out);

	if (error && error->kind == ERROR_TOO_LARGE)
		return error_with_remedy(error, "A metric file may have %d KiB.",
					 METRIC_FILE_LIMIT_BYTES >> 10);
	return error;
}

/* So that "cs" is stored as context-switches, and counts for the metrics that need it. */
static void spell_as_usual(const struct text_list *typed, struct text_list *usual)
{
	AUTO(event_catalog) struct event_catalog catalog;

	event_catalog_init(&catalog, PMU_DIRECTORY);
	VECTOR_EACH(name, typed) {
		AUTO(named_event) struct named_event event;

		error_destroy(named_event_resolve(&catalog, *name, &event));
		if (!name_list_has(usual, event.name))
			text_list_add(usual, event.name);
	}
}

static struct error *define(const struct job *job, bool wants_all, json_t **out)
{
	const struct task_spec *spec = job->spec;
	AUTO_FREE char *path = job_resolve_path(job, spec->metric_file);
	AUTO(text_list) struct text_list cpu = {0};
	AUTO(text_list) struct text_list events = {0};
	AUTO(buffer) struct buffer file = {0};
	const struct metric_request request = {
		.cpu = spec->simulate ? NULL : &cpu,
		.file_name = path,
		.file = &file,
		.metrics = &spec->metrics,
		.events = &events,
		.has_default = spec->analysis == ANALYSIS_COUNTERS || spec->simulate,
		.wants_all = wants_all,
	};

	if (path)
		TRY(error_with_field(read_own_file(job, path, &file), "metric_file"));
	spell_as_usual(&spec->events, &events);
	cpu_identity_read(CPU_INFO_PATH, &cpu);
	return metrics_define(&request, out);
}

struct error *job_define_metrics(const struct job *job, json_t **out)
{
	return define(job, false, out);
}

struct error *job_list_metrics(const struct job *job, json_t **out)
{
	return define(job, true, out);
}
