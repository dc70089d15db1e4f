#include "web/base_url.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

#include "core/base/memory.h"
#include "core/base/path.h"
#include "core/base/text.h"

#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS "-._"

enum {
	HOST_LIMIT = 253
};

static unsigned default_port(const struct base_url *url)
{
	return url->is_https ? 443 : 80;
}

char *host_without_brackets(const char *host)
{
	if (host[0] == '[' && text_ends_with(host, "]"))
		return memory_copy(host + 1, strlen(host) - 2);
	return text_copy(host);
}

bool host_is_name(const char *host)
{
	return host[0] && strlen(host) <= HOST_LIMIT && !host[strspn(host, NAME_CHARACTERS)];
}

bool host_is_ip_address(const char *host)
{
	AUTO_FREE char *bare = host_without_brackets(host);
	struct in6_addr address;

	return inet_pton(host[0] == '[' ? AF_INET6 : AF_INET, bare, &address) == 1;
}

bool host_is_loopback(const char *host)
{
	return text_equals(host, "localhost") || text_equals(host, "[::1]") ||
	       (text_starts_with(host, "127.") && host_is_ip_address(host));
}

/* Each of these takes its part off the front of *rest, and returns what is wrong with it, or NULL.
 */

static const char *take_scheme(const char **rest, struct base_url *url)
{
	const char *separator = strstr(*rest, "://");

	url->is_https = strncasecmp(*rest, "http://", strlen("http://")) != 0;
	if (!separator)
		return NULL;
	if (url->is_https && strncasecmp(*rest, "https://", strlen("https://")) != 0)
		return "it must start with https:// or http://";
	*rest = separator + strlen("://");
	return NULL;
}

static const char *take_host(const char **rest, struct base_url *url)
{
	const char *bracket = **rest == '[' ? strchr(*rest, ']') : NULL;
	size_t size = bracket ? (size_t)(bracket + 1 - *rest) : strcspn(*rest, ":/");

	url->host = memory_copy(*rest, size);
	*rest += size;
	for (char *letter = url->host; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	if (!size)
		return "it has no host";
	if (host_is_ip_address(url->host) || host_is_name(url->host))
		return NULL;
	return "its host must be an IP address, or a name in ASCII (the xn-- form, for other "
	       "scripts)";
}

static const char *take_port(const char **rest, struct base_url *url)
{
	url->port = default_port(url);
	if (**rest == ':') {
		unsigned long number = strtoul(*rest + 1, NULL, 10);

		url->port = number > UINT16_MAX ? 0 : (unsigned)number;
		*rest += 1 + strspn(*rest + 1, DIGITS);
	}
	return url->port && (!**rest || **rest == '/') ? NULL : "its port must be from 1 to 65535";
}

static const char *take_path(const char *rest, struct base_url *url)
{
	AUTO_FREE char *rooted = text_format("/%s", rest);
	AUTO_FREE char *path = path_normalize(rooted);

	url->path = text_format("%s%s", path, text_ends_with(path, "/") ? "" : "/");
	if (rest[strspn(rest, NAME_CHARACTERS "~/")])
		return "its path may hold only ASCII letters, digits and - . _ ~ /";
	return NULL;
}

struct error *base_url_parse(const char *typed, struct base_url *out)
{
	AUTO_FREE char *cleaned = path_from_input(typed);
	const char *rest = cleaned;

	cleaned[strcspn(cleaned, "#")] = '\0';

	const char *fault = take_scheme(&rest, out);

	fault = fault ? fault : take_host(&rest, out);
	fault = fault ? fault : take_port(&rest, out);
	fault = fault ? fault : take_path(rest, out);
	if (!fault)
		return NULL;
	base_url_deinit(out);
	return error_create(ERROR_INVALID,
			    "Give one such as https://perf.example.com:7373/ or "
			    "https://tools.example.com/perfboard/.",
			    "Cannot use the URL \"%.200s\": %s", typed, fault);
}

void base_url_copy(const struct base_url *url, struct base_url *out)
{
	*out = (struct base_url){url->is_https, text_copy(url->host), url->port,
				 text_copy(url->path)};
}

void base_url_deinit(struct base_url *url)
{
	free(url->host);
	free(url->path);
	*url = (struct base_url){0};
}

char *base_url_text(const struct base_url *url)
{
	const char *scheme = url->is_https ? "https" : "http";

	if (url->port == default_port(url))
		return text_format("%s://%s%s", scheme, url->host, url->path);
	return text_format("%s://%s:%u%s", scheme, url->host, url->port, url->path);
}

bool base_url_same_origin(const struct base_url *left, const struct base_url *right)
{
	return left->is_https == right->is_https && text_equals(left->host, right->host) &&
	       left->port == right->port;
}
