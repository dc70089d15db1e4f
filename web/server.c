#include "web/server.h"

#include <errno.h>
#include <inttypes.h>
#include <malloc.h>

#include "core/base/memory.h"
#include "store/catalog_credentials.h"
#include "store/data_folder.h"
#include "tasks/log.h"
#include "web/fair_shares.h"
#include "web/http.h"
#include "web/secret.h"

#define CACHE_BUDGET_BYTES (512U << 20)

enum {
	PASSWORDS_AT_ONCE = 2,
	PASSWORDS_WAITING = 32,
	FILES_AT_ONCE = 2,
	FILES_WAITING = 64
};

static struct error *open_data(struct server *server, const char *folder)
{
	TRY(data_folder_create(folder));
	server->data_folder = realpath(folder, NULL);
	if (!server->data_folder)
		return error_from_errno(errno, "Give --data another folder.", "Cannot use %s",
					folder);
	/* The claim comes first, so that no catalog is migrated under a server that is using it. */
	TRY(data_folder_claim(server->data_folder, &server->folder_lock_fd));
	TRY(catalog_open(server->data_folder, CATALOG_CREATE, &server->catalog));
	server->cache = profile_cache_create(server->data_folder, CACHE_BUDGET_BYTES);
	return NULL;
}

static struct error *prepare_logins(struct server *server, int64_t idle_timeout_ms)
{
	AUTO_FREE char *url = site_url(&server->site);
	int64_t identity = 0;
	bool has_admin = false;

	server->idle_timeout_ms = idle_timeout_ms ? idle_timeout_ms : SESSION_LIFETIME_MS;
	TRY(catalog_limit_idle_sessions(server->catalog, server->idle_timeout_ms));
	/* It serves only the shell's links, and a server on a full disk must still start. */
	log_and_destroy(catalog_set_server_address(server->catalog, url, server->certificate_pin));
	TRY(catalog_get_identity(server->catalog, &identity));
	TRY(catalog_has_admin(server->catalog, &has_admin));
	server->setup_token = has_admin ? NULL : secret_create();

	/* Cookies ignore ports, so each server on localhost needs a name of its own for its own. */
	AUTO_FREE char *whose = text_format("%" PRId64 " %s", identity, server->data_folder);
	AUTO_FREE char *digest = secret_digest("cookie name", whose);

	server->cookie_name = text_format("perfboard_%.12s", digest);
	return NULL;
}

static struct error *start_scheduler(struct server *server, const struct server_settings *settings)
{
	struct scheduler_settings queues = {
		.catalog = server->catalog,
		.cache = server->cache,
		.data_folder = server->data_folder,
		.policy = &server->policy,
		.max_running = settings->max_running,
		.max_queued = settings->max_queued,
	};

	server->local_node.arguments = settings->node_arguments;
	if (!settings->lacks_local_node)
		queues.local_transport = node_process_transport(&server->local_node);
	return scheduler_create(&queues, &server->scheduler);
}

static struct error *start_routine(struct server *server, const struct server_settings *settings)
{
	const struct turn_context turns = {server->catalog, server->scheduler, &server->policy,
					   settings->max_queued};

	TRY(timekeeper_create(&turns, &server->timekeeper));
	return housekeeper_create(server->catalog, server->cache, server->data_folder,
				  &server->housekeeper);
}

struct error *server_create(const struct site_settings *site, struct server **out)
{
	AUTO(server) struct server *server = NEW(struct server);

	server->folder_lock_fd = -1;
	last_comparison_init(&server->last_comparison);
	gate_init(&server->password_gate, PASSWORDS_AT_ONCE, PASSWORDS_WAITING);
	gate_init(&server->file_gate, FILES_AT_ONCE, FILES_WAITING);
	getrlimit(RLIMIT_NOFILE, &server->local_node.open_files);
	server->connection_limit = http_make_room_for_connections();
	connections_init(&server->connections, server->connection_limit);
	connections_init(&server->agent_connections, AGENT_SOCKET_CONNECTIONS);
	server->shares = fair_shares_create();
	launch_policy_init(&server->policy);
	/* An answer frees thousands of small blocks, which glibc would then merge all at once. */
	mallopt(M_MXFAST, 0);
	/* Jansson seeds its hash tables on first use, which should not be from two threads. */
	json_object_seed(0);
	TRY(secrets_init());
	server->throttle = throttle_create();
	assets_init(&server->assets);
	TRY(site_open(site, &server->site));
	*out = TAKE(server);
	return NULL;
}

struct error *server_start(const struct server_settings *settings, struct server **out)
{
	AUTO(server) struct server *server = NULL;

	TRY(server_create(&settings->site, &server));
	TRY(open_data(server, settings->data_folder));
	server->upload_limit_bytes = settings->max_upload_bytes;
	server->max_request_rate = settings->max_request_rate;
	profile_cache_set_run_limit(server->cache, settings->max_run_memory_bytes);
	TRY(site_certify(&server->site, server->data_folder));
	server->certificate_pin = site_pin(&server->site);
	server->admin_os_account = settings->admin_os_account;
	TRY(prepare_logins(server, settings->idle_timeout_ms));
	TRY(start_scheduler(server, settings));
	TRY(start_routine(server, settings));
	TRY(http_start(server));
	*out = TAKE(server);
	return NULL;
}

void server_destroy(struct server *server)
{
	if (!server)
		return;
	if (server->scheduler)
		scheduler_drain(server->scheduler);
	http_stop(server);
	timekeeper_destroy(server->timekeeper);
	housekeeper_destroy(server->housekeeper);
	scheduler_destroy(server->scheduler);
	profile_cache_destroy(server->cache);
	catalog_destroy(server->catalog);
	site_deinit(&server->site);
	assets_deinit(&server->assets);
	launch_policy_deinit(&server->policy);
	last_comparison_deinit(&server->last_comparison);
	gate_deinit(&server->password_gate);
	throttle_destroy(server->throttle);
	gate_deinit(&server->file_gate);
	fair_shares_destroy(server->shares);
	connections_deinit(&server->connections);
	connections_deinit(&server->agent_connections);
	fd_close(&server->folder_lock_fd);
	free(server->data_folder);
	free(server->cookie_name);
	free(server->setup_token);
	free(server);
}
