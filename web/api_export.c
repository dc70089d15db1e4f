/* Runs and comparisons as files for other tools. */
#include <errno.h>
#include <fcntl.h>

#include "store/data_folder.h"
#include "web/api_compare.h"
#include "web/api_runs.h"
#include "web/export.h"
#include "web/guard.h"
#include "web/handlers.h"
#include "web/run_files.h"

/* It has no name, so it goes when the download ends. */
static struct error *open_scratch(const struct server *server, FILE **out)
{
	AUTO_FREE char *path = NULL;
	int fd = -1;

	if (server->data_folder) {
		TRY(data_folder_create_draft(server->data_folder, &path, &fd));
		unlink(path);
	}
	*out = fd >= 0 ? fdopen(fd, "w") : tmpfile();
	return *out ? NULL : error_from_errno(errno, "Check the disk.", "Cannot write the export");
}

static struct error *write_export(struct request *request, const struct export_format *format,
				  const struct export_request *export, const char *file_name)
{
	FILE *stream = NULL;

	TRY(open_scratch(request->server, &stream));

	struct error *error = format->write(export, stream);

	if (!error && (fflush(stream) != 0 || ferror(stream)))
		error = error_from_errno(errno, "Ask an admin to free some space on the server.",
					 "Cannot write the export");
	if (!error)
		request_reply_with_file(request, fcntl(fileno(stream), F_DUPFD_CLOEXEC, 0),
					format->content_type, file_name);
	fclose(stream);
	return error;
}

static struct error *reply(struct request *request, struct export_request *export, const char *stem,
			   int64_t run_id)
{
	const struct export_format *format = NULL;

	TRY(export_format_find(request_parameter(request, "format"), &format));
	TRY(read_source_switch(request, &export->has_source));
	TRY(export_check(format, export));
	TRY(enter_file_gate(request->server));

	AUTO_FREE char *file_name = download_name(stem, run_id, format->suffix);
	struct error *error = write_export(request, format, export, file_name);

	gate_leave(&request->server->file_gate);
	return error;
}

struct error *api_export_run(struct request *request, json_t **out)
{
	AUTO(profile_lease) struct profile_lease lease = {0};
	AUTO_JSON json_t *output = NULL;
	bool has_output = false;

	(void)out;
	TRY(selection_read_switch(request_parameter(request, "output"), "output", &has_output));
	if (has_output) {
		TRY(guard_ownership(request));
		TRY(request->server->viewed_count ? NULL : api_run_output(request, &output));
	}
	TRY(lease_profile(request, request->run, &lease));

	struct export_request export = {
		.profile = lease.profile,
		.pairing.selection = read_selection(request),
		.names = {request->task.name},
		.by = request_parameter(request, "by"),
		.output = output,
	};

	return reply(request, &export, request->task.name, request->run->id);
}

struct error *api_export_comparison(struct request *request, json_t **out)
{
	AUTO(compared_runs) struct compared_runs runs = {0};

	(void)out;
	TRY(compared_runs_init(&runs, request));

	struct export_request export = {runs.baseline.profile,
					runs.candidate.profile,
					runs.pairing,
					{runs.names[BASELINE], runs.names[CANDIDATE]}};

	return reply(request, &export, "comparison", runs.ids[CANDIDATE]);
}
