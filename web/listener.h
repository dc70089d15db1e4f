/* The socket that a server listens on. */
#pragma once

#include <stdbool.h>

#include "core/base/error.h"

struct listener {
	char *host; /* as in a URL, so an IPv6 address has its brackets */
	unsigned port;
	bool is_loopback;
	bool is_wildcard; /* on every address of the machine */
	int fd;		  /* open once `host` is set, unless it was taken */
};

/*
 * Listens on HOST:PORT, or on PORT of 127.0.0.1. Port 0 picks a free one. Unless the traffic
 * `is_encrypted`, only loopback addresses are allowed.
 */
struct error *listener_open(const char *address, bool is_encrypted, struct listener *out);

/* Has the kernel hold each connection back until its first bytes are there. */
void listener_defer_accepts(const struct listener *listener);

void listener_deinit(struct listener *listener);
DEFINE_AUTO_DEINIT(listener)
