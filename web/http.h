/* Takes in HTTP requests, each connection on a thread of its own. */
#pragma once

#include "web/server.h"

/* Takes over the listener's socket. */
struct error *http_start(struct server *server);

/* Waits for the handlers that are at work. It may be called if the start failed or never came. */
void http_stop(struct server *server);
