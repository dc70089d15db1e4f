/* A Unix socket for agents on the server's own machine, which then need no address or TLS. */
#pragma once

#include "core/base/error.h"

struct agent_socket {
	char *path; /* NULL if there is none */
	int fd;	    /* open once `path` is set, unless it was taken */
};

/* Replaces a socket that a killed server has left. Its folder decides who can connect. */
struct error *agent_socket_open(const char *path, struct agent_socket *out);

/* Also removes it. */
void agent_socket_deinit(struct agent_socket *agents);
