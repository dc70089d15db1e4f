/* How a request reaches its server, and whom it trusts; for http_client.c. */
#pragma once

#include "agent/remote/curl_library.h"
#include "agent/remote/endpoint.h"

/* `path` is under api/v1/. */
struct error *http_connection_configure(const struct curl_library *curl, CURL *easy,
					const struct endpoint *endpoint, const char *path);
