#include "agent/remote/endpoint.h"

#include <arpa/inet.h>
#include <string.h>
#include <strings.h>
#include <sys/un.h>

#include "core/base/path.h"
#include "core/base/text.h"

#define UNIX_PREFIX "unix:"
#define PIN_PREFIX "sha256//"
#define BASE64_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
#define ADDRESS_REMEDY "Give the dashboard's address, such as https://perf.example.com:7373."

enum {
	PIN_DIGITS = 43,
	HIGHEST_PORT = 65535
};

/* The length of the host in "HOST[:PORT][/...]". */
static size_t host_length(const char *authority)
{
	size_t bracketed = authority[0] == '[' ? strcspn(authority, "]/") : 0;

	return bracketed + strcspn(authority + bracketed, ":/");
}

static bool is_loopback(const char *authority)
{
	AUTO_FREE char *host = text_format("%.*s", (int)host_length(authority), authority);
	struct in_addr address;

	if (inet_pton(AF_INET, host, &address) == 1)
		return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
	return strcasecmp(host, "localhost") == 0 || text_equals(host, "[::1]");
}

static bool is_well_formed(const char *authority)
{
	const char *port = authority + host_length(authority);
	char *end = NULL;

	for (const char *next = authority; *next; next++) {
		if ((unsigned char)*next <= ' ' || strchr("\\\"<>", *next))
			return false;
	}
	if (port == authority)
		return false;
	if (*port != ':')
		return true;

	long number = strtol(port + 1, &end, 10);

	return number > 0 && number <= HIGHEST_PORT && (!*end || *end == '/');
}

static void drop_suffix(char *text, const char *suffix)
{
	if (text_ends_with(text, suffix))
		text[strlen(text) - strlen(suffix)] = '\0';
}

/* Leaves of "HOST/PATH/?QUERY#FRAGMENT" what all of a server's addresses start with. */
static void keep_base(char *location)
{
	location[strcspn(location, "?#")] = '\0';
	while (text_ends_with(location, "/"))
		drop_suffix(location, "/");
	drop_suffix(location, "/index.html");
	drop_suffix(location, "/api/v1");
}

static struct error *parse_web_address(char *typed, struct endpoint *out)
{
	char *separator = strstr(typed, "://");
	bool has_scheme = separator && separator < typed + strcspn(typed, "/?#");
	char *location = has_scheme ? separator + strlen("://") : typed;

	keep_base(location);
	if (memchr(location, '@', strcspn(location, "/")))
		return error_create(ERROR_INVALID, ADDRESS_REMEDY,
				    "A server's address cannot hold a user name or password");

	bool is_plain = has_scheme ? strncasecmp(typed, "http:", strlen("http:")) == 0
				   : is_loopback(location) && !out->pin && !out->ca_file;

	if (!is_well_formed(location) ||
	    (has_scheme && !is_plain && strncasecmp(typed, "https:", strlen("https:")) != 0))
		return error_create(ERROR_INVALID, ADDRESS_REMEDY,
				    "\"%.200s\" is not a server's address", typed);
	if (is_plain && !is_loopback(location))
		return error_create(ERROR_INVALID,
				    "Use https://. The server needs --tls, or a proxy with TLS.",
				    "%.200s would get the token unencrypted", typed);
	out->url = text_format("%s://%s/", is_plain ? "http" : "https", location);
	return NULL;
}

static char *absolute_path(const char *path)
{
	AUTO_FREE char *directory = getcwd(NULL, 0);
	AUTO_FREE char *expanded = path_expand_home(path, getenv("HOME"));
	AUTO_FREE char *joined = path_join(directory, expanded);

	return path_normalize(joined);
}

static struct error *parse_socket_address(const char *typed, struct endpoint *out)
{
	AUTO_FREE char *path = absolute_path(typed);
	struct sockaddr_un address;

	if (!typed[0] || strlen(path) >= sizeof(address.sun_path))
		return error_create(
			ERROR_INVALID, "Give unix:PATH, with the server's --agent-socket.",
			"A socket's path must have 1 to %zu bytes", sizeof(address.sun_path) - 1);
	out->url = text_format(UNIX_PREFIX "%s", path);
	return NULL;
}

static struct error *parse_pin(const char *typed, struct endpoint *out)
{
	AUTO_FREE char *pin = path_from_input(typed ? typed : "");
	const char *digits = pin + (text_starts_with(pin, PIN_PREFIX) ? strlen(PIN_PREFIX) : 0);

	if (!pin[0])
		return NULL;
	if (strspn(digits, BASE64_DIGITS) != PIN_DIGITS ||
	    (digits[PIN_DIGITS] && !text_equals(digits + PIN_DIGITS, "=")))
		return error_create(ERROR_INVALID,
				    "Copy all of it from the server: " PIN_PREFIX
				    " and 44 characters.",
				    "\"%.200s\" is not a certificate pin", pin);
	out->pin = text_format(PIN_PREFIX "%.*s=", PIN_DIGITS, digits);
	return NULL;
}

struct error *endpoint_parse(const char *address, const char *pin, const char *ca_file,
			     struct endpoint *out)
{
	AUTO(endpoint) struct endpoint endpoint = {0};
	AUTO_FREE char *typed = path_from_input(address);
	AUTO_FREE char *authorities = path_from_input(ca_file ? ca_file : "");

	TRY(parse_pin(pin, &endpoint));
	if (authorities[0])
		endpoint.ca_file = absolute_path(authorities);
	if (text_starts_with(typed, UNIX_PREFIX))
		TRY(parse_socket_address(typed + strlen(UNIX_PREFIX), &endpoint));
	else
		TRY(parse_web_address(typed, &endpoint));
	*out = (struct endpoint){TAKE(endpoint.url), TAKE(endpoint.pin), TAKE(endpoint.ca_file)};
	return NULL;
}

const char *endpoint_socket_path(const struct endpoint *endpoint)
{
	return text_starts_with(endpoint->url, UNIX_PREFIX) ? endpoint->url + strlen(UNIX_PREFIX)
							    : NULL;
}

bool endpoint_is_local(const struct endpoint *endpoint)
{
	return text_starts_with(endpoint->url, UNIX_PREFIX) ||
	       is_loopback(endpoint->url + strcspn(endpoint->url, ":") + strlen("://"));
}

bool endpoint_uses_tls(const struct endpoint *endpoint)
{
	return text_starts_with(endpoint->url, "https:");
}

void endpoint_deinit(struct endpoint *endpoint)
{
	free(TAKE(endpoint->url));
	free(TAKE(endpoint->pin));
	free(TAKE(endpoint->ca_file));
}
