/* The socket that a server listens on. */
#pragma once

#include "core/base/error.h"

struct listener {
	char *host; /* as in a URL, so an IPv6 address has its brackets */
	unsigned port;
	int fd; /* open once `host` is set, unless it was taken */
};

/*
 * Listens on HOST:PORT, or on PORT of 127.0.0.1. Port 0 picks a free one. Only loopback addresses
 * are allowed, since the traffic is not encrypted.
 */
struct error *listener_open(const char *address, struct listener *out);
void listener_deinit(struct listener *listener);
DEFINE_AUTO_DEINIT(listener)
