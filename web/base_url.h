/* The address under which a server's pages are found, such as https://tools.example.com/perf/. */
#pragma once

#include <stdbool.h>

#include "core/base/error.h"

/* All zeros is no address. Each part is safe to put in a header, a page or a command as it is. */
struct base_url {
	bool is_https;
	char *host; /* in lower case; an IPv6 address has its brackets */
	unsigned port;
	char *path; /* starts and ends with a slash */
};

/* Reads a URL as typed or pasted. Without a scheme it is https; a fragment is dropped. */
struct error *base_url_parse(const char *typed, struct base_url *out);

void base_url_copy(const struct base_url *url, struct base_url *out);
void base_url_deinit(struct base_url *url);
DEFINE_AUTO_DEINIT(base_url)

/* With its final slash, and without a default port. The caller frees it. */
char *base_url_text(const struct base_url *url);

/* Whether scheme, host and port are the same. */
bool base_url_same_origin(const struct base_url *left, const struct base_url *right);

/* About a host as in a URL. The caller frees the text. */
bool host_is_name(const char *host);
bool host_is_ip_address(const char *host);
bool host_is_loopback(const char *host);
char *host_without_brackets(const char *host);
