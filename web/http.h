/* Takes in HTTP requests, each connection on a thread of its own. */
#pragma once

#include "web/server.h"

/* Enough for 50 agents and 100 browsers. */
#define TEAM_CONNECTIONS (50 * 3 + 100 * 6)

#define AGENT_SOCKET_CONNECTIONS 64

/* Raises the limit on open files as far as is needed and allowed. Returns how many then fit. */
unsigned http_make_room_for_connections(void);

/* Takes over the site's sockets. */
struct error *http_start(struct server *server);

/* Waits for the handlers that are at work. It may be called if the start failed or never came. */
void http_stop(struct server *server);
