/* Symbols and source that are uploaded for a run that has ended. */
#include <inttypes.h>

#include "core/base/lock.h"
#include "core/base/path.h"
#include "store/catalog_storage.h"
#include "store/data_folder.h"
#include "tasks/conversion.h"
#include "web/api_runs.h"
#include "web/handlers.h"
#include "web/run_files.h"

/* The run may have been deleted meanwhile, and its file must then not come back. */
static struct error *note_new_file(struct server *server, int64_t run_id)
{
	AUTO(run) struct run run = {0};
	struct error *error = catalog_get_run(server->catalog, run_id, &run);
	struct run_size size = {run_id, true, data_folder_run_size(server->data_folder, run_id)};

	if (error && error->kind == ERROR_NOT_FOUND)
		error_destroy(data_folder_remove_run(server->data_folder, run_id));
	profile_cache_forget(server->cache, run_id);
	return error ?: catalog_set_run_sizes(server->catalog, &(struct run_size_list){{&size, 1}});
}

static struct error *resolve(struct request *request, json_t **out)
{
	/* Of two at once for one run, the later would undo the earlier. */
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	struct server *server = request->server;
	AUTO_FREE char *path = data_folder_run_path(server->data_folder, request->run->id);
	AUTO_FREE char *runs_folder = path_directory(path);
	AUTO_FREE char *name =
		text_format("%.200s", request_parameter(request, "file") ?: "The file");
	const struct conversion conversion = {
		.input_fd = request->upload_fd,
		.name = name,
		.run_path = path,
		.is_sealed = true,
		.scratch_parent = runs_folder,
		.run_limit_bytes = profile_cache_run_limit(server->cache),
	};
	AUTO_JSON json_t *outcome = NULL;

	LOCK_SCOPE(&lock);
	lseek(request->upload_fd, 0, SEEK_SET);
	TRY(conversion_blame_upload(conversion_run(&conversion, path, &outcome)));
	TRY(note_new_file(server, request->run->id));
	*out = TAKE(outcome);
	return NULL;
}

struct error *api_resolve_run(struct request *request, json_t **out)
{
	TRY(refuse_multipart(request));
	TRY(require_data(request, request->run));
	if (!run_has_ended(request->run))
		return error_create(ERROR_CONFLICT, "Wait for it, or stop it.",
				    "Run %" PRId64 " has not ended", request->run->id);
	TRY(enter_file_gate(request->server));

	struct error *error = resolve(request, out);

	gate_leave(&request->server->file_gate);
	return error;
}
