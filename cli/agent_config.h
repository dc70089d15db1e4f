/* Handing the limits on a join command to the service that will do the work. */
#pragma once

#include "agent/node/limits.h"

/* Writes each limit that is set into a configuration file, and says so. The rest of it stays. */
struct error *agent_config_store_limits(const char *path, const struct node_limits *limits);
