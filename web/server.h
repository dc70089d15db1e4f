/* A whole server: its data, its queue, the local node and HTTP. */
#pragma once

#include <stdatomic.h>

#include "tasks/housekeeper.h"
#include "tasks/node_process.h"
#include "tasks/scheduler.h"
#include "tasks/timekeeper.h"
#include "web/assets.h"
#include "web/connections.h"
#include "web/gate.h"
#include "web/last_comparison.h"
#include "web/site.h"
#include "web/throttle.h"

struct server_settings {
	const char *data_folder;
	struct site_settings site;
	int64_t max_running;
	int64_t max_queued;
	int64_t max_request_rate; /* of each user, in a second; zero for none */
	int64_t idle_timeout_ms;  /* of sessions; zero for none */
	bool lacks_local_node;
	const char *admin_os_account; /* the first admin's on joined nodes, or NULL */
	uint64_t max_upload_bytes;
	uint64_t max_run_memory_bytes;
	const struct text_list *node_arguments; /* the built-in node's limits; may be NULL */
};

/* No member is replaced while requests are served, and each can be used from any thread. */
struct server {
	char *data_folder;
	int folder_lock_fd;
	struct site site;
	const char *certificate_pin; /* see site_pin() */
	struct assets assets;
	struct catalog *catalog;
	struct profile_cache *cache;
	struct last_comparison last_comparison;
	struct launch_policy policy;
	struct node_process local_node;
	struct scheduler *scheduler;
	struct timekeeper *timekeeper;
	struct housekeeper *housekeeper;
	struct gate password_gate;
	struct throttle *throttle;
	struct fair_shares *shares;
	int64_t max_request_rate;
	int64_t idle_timeout_ms;
	struct gate file_gate; /* for checking an upload, and for copying a run to download */
	uint64_t upload_limit_bytes;
	atomic_uint_least64_t large_body_bytes;
	char *cookie_name;
	char *setup_token; /* of the first-admin link; NULL if there was an admin at the start */
	const char *admin_os_account; /* borrowed from the settings */
	unsigned connection_limit;
	struct connections connections;
	struct connections agent_connections; /* on the agents' socket */
	struct MHD_Daemon *daemon;
	struct MHD_Daemon *agent_daemon;

	/* Of files, in a view; see view.h. That has no data folder, scheduler or cookie. */
	size_t viewed_count;
};

/* A server that listens, but has no data and does not answer yet. */
struct error *server_create(const struct site_settings *site, struct server **out);

/* Starts serving on other threads, which inherit the caller's signal mask. */
struct error *server_start(const struct server_settings *settings, struct server **out);

/* Stops the running tasks, keeping their data, and then the server. */
void server_destroy(struct server *server);
DEFINE_AUTO_DESTROY(server)
