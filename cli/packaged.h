/* The services of a packaged Perfboard, as other commands find them on this machine. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "core/base/scope.h"

#define PACKAGED_SERVER_CONFIG "/etc/perfboard/server.conf"
#define PACKAGED_AGENT_CONFIG "/etc/perfboard/agent.conf"

struct packaged_server {
	char *folder; /* NULL if there is no such server; it need not exist */
	uid_t uid;
	gid_t gid;
	bool lacks_local_node;
};

struct packaged_server packaged_server_find(void);

/* Whether `path` names its data folder. */
bool packaged_server_has_folder(const struct packaged_server *server, const char *path);

/* Whether this process is its account, or root. */
bool packaged_server_is_usable(const struct packaged_server *server);

void packaged_server_deinit(struct packaged_server *server);
DEFINE_AUTO_DEINIT(packaged_server)
