#include "web/view.h"

#include "core/base/clock.h"
#include "core/profile/task_options.h"
#include "core/query/executions.h"
#include "web/credentials.h"
#include "web/http.h"

/* The first row of an empty catalog. */
#define VIEWER_ID 1

void viewed_files_deinit(struct viewed_files *files)
{
	VECTOR_EACH(file, &files->files)
		profile_destroy(file->profile);
	vector_deinit(&files->files);
}

/* The file may come from another version or tool, so what is not understood is left out. */
static void read_spec(const struct viewed_file *file, struct task_spec *spec)
{
	const json_t *fact = json_object_get(file->profile->facts, "task");

	task_spec_init(spec);
	for (size_t i = 0; i < task_option_count; i++) {
		const json_t *value = json_object_get(fact, task_options[i].field);

		if (value)
			error_destroy(task_option_set_json(&task_options[i], value, spec));
	}
	text_replace(&spec->name, NULL);
}

static struct run_status read_status(const struct profile *profile)
{
	struct execution telling = execution_telling(profile);
	struct run_status status = {
		.state = telling.ending == ENDING_STOPPED ? RUN_STOPPED : RUN_DONE,
		.started_at =
			json_get_integer(json_object_get(profile->facts, "run"), "started_at"),
		.has_data = true,
		.elapsed_s = profile->executions.count ? 0 : -1,
		.samples = (int64_t)profile->samples.count,
		.finished_executions = (int64_t)executions_finished(profile),
		.ending = telling.ending,
		.exit_status = telling.status,
	};

	VECTOR_EACH(execution, &profile->executions)
		status.elapsed_s += (double)execution->elapsed_ns / NS_PER_S;
	return status;
}

static struct error *add_file(struct server *server, const struct user *owner,
			      struct viewed_file *file)
{
	AUTO(task_spec) struct task_spec spec = {0};
	struct run run = {.status = read_status(file->profile)};
	const struct placement nowhere = {.nodes = {&(int64_t){0}, 1}};

	read_spec(file, &spec);
	spec.name = text_copy(file->name);
	TRY(catalog_add_task(server->catalog, &spec, owner, &nowhere, &run.id));
	TRY(catalog_update_run(server->catalog, &run, NULL));
	profile_cache_pin(server->cache, run.id, TAKE(file->profile));
	server->viewed_count++;
	return NULL;
}

struct error *server_start_view(const char *address, struct viewed_files *files,
				struct server **out)
{
	AUTO(server) struct server *server = NULL;
	AUTO(user) struct user viewer = {0};

	TRY(server_create(&(struct site_settings){.address = address}, &server));
	TRY(catalog_open(NULL, CATALOG_IN_MEMORY, &server->catalog));
	server->cache = profile_cache_create(NULL, SIZE_MAX);
	TRY(catalog_add_user(server->catalog, server->policy.server_account,
			     &(struct user_change){0}, USER_ALWAYS, &viewer));
	VECTOR_EACH(file, &files->files)
		TRY(add_file(server, &viewer, file));
	TRY(http_start(server));
	*out = TAKE(server);
	return NULL;
}

struct error *view_issue_link(struct server *server, char **secret)
{
	AUTO(credential) struct credential link = {.kind = CREDENTIAL_VIEW_LINK};
	AUTO(user) struct user viewer = {0};

	TRY(catalog_get_user(server->catalog, VIEWER_ID, &viewer));
	return credential_issue(server->catalog, &viewer, &link, secret);
}
