#include "web/view.h"

#include "tasks/recorded_run.h"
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

static struct error *add_file(struct server *server, const struct user *owner,
			      struct viewed_file *file)
{
	AUTO(task_spec) struct task_spec spec = {0};
	struct run run = {.status = recorded_run_status(file->profile)};
	const struct placement nowhere = {.nodes = {&(int64_t){0}, 1}};

	recorded_run_spec(file->profile, &spec);
	text_replace(&spec.name, text_copy(file->name));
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
