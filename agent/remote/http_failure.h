/* Words for a request that failed, for http_client.c. */
#pragma once

#include "agent/remote/curl_library.h"
#include "agent/remote/endpoint.h"

/* No whole answer came. `detail` is libcurl's, and `os_code` an errno value or zero. */
struct error *http_failure_of_transfer(const struct endpoint *endpoint, CURLcode code,
				       const char *detail, int os_code);

/* The answer is not Perfboard's. `location` is where it redirects to, or NULL. */
struct error *http_failure_of_answer(const struct endpoint *endpoint, int status,
				     const char *location);
