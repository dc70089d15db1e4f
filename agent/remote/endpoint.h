/* Where a server is, and how it is recognised. */
#pragma once

#include <stdbool.h>

#include "core/base/error.h"

/* With neither a pin nor a CA file, the system's authorities must vouch for the server. */
struct endpoint {
	char *url;     /* "https://HOST[:PORT]/[PATH/]", the same with http, or "unix:/PATH" */
	char *pin;     /* "sha256//BASE64" of the certificate's public key, or NULL */
	char *ca_file; /* an absolute path, or NULL */
};

/*
 * Takes all three as people paste them; `pin` and `ca_file` may be NULL or blank. The address may
 * lack its scheme, or be that of any page of the dashboard. Plain http is refused unless the host
 * is this machine. Errors are ERROR_INVALID.
 */
struct error *endpoint_parse(const char *address, const char *pin, const char *ca_file,
			     struct endpoint *out);

/* The path of its Unix socket, or NULL. */
const char *endpoint_socket_path(const struct endpoint *endpoint);

/* Whether it is a Unix socket or a loopback address. */
bool endpoint_is_local(const struct endpoint *endpoint);

bool endpoint_uses_tls(const struct endpoint *endpoint);

void endpoint_deinit(struct endpoint *endpoint);
DEFINE_AUTO_DEINIT(endpoint)
