#include "web/arrival.h"

#include <arpa/inet.h>
#include <microhttpd.h>
#include <string.h>
#include <strings.h>

#include "core/base/memory.h"

static char *ipv6_text(const struct in6_addr *address)
{
	char text[INET6_ADDRSTRLEN] = "";

	if (IN6_IS_ADDR_V4MAPPED(address))
		return text_copy(inet_ntop(AF_INET, &address->s6_addr[12], text, sizeof(text)));
	return text_copy(inet_ntop(AF_INET6, address, text, sizeof(text)));
}

/* NULL on a Unix socket. */
static char *peer_address(const struct request *request)
{
	const union MHD_ConnectionInfo *info =
		MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS);
	const struct sockaddr *peer = info ? info->client_addr : NULL;
	char text[INET_ADDRSTRLEN] = "";

	if (peer && peer->sa_family == AF_INET6)
		return ipv6_text(&((const struct sockaddr_in6 *)peer)->sin6_addr);
	if (peer && peer->sa_family == AF_INET)
		return text_copy(inet_ntop(AF_INET, &((const struct sockaddr_in *)peer)->sin_addr,
					   text, sizeof(text)));
	return NULL;
}

struct header_search {
	const char *name;
	const char *last_value;
};

static enum MHD_Result keep_last(void *context, enum MHD_ValueKind kind, const char *name,
				 const char *value)
{
	struct header_search *search = context;

	(void)kind;
	if (strcasecmp(name, search->name) == 0)
		search->last_value = value;
	return MHD_YES;
}

/* The last entry of such a header is our proxy's; the client may have sent those before it. */
static char *forwarded(const struct request *request, const char *name)
{
	struct header_search search = {name, NULL};

	if (request->server->site.is_behind_proxy)
		MHD_get_connection_values(request->connection, MHD_HEADER_KIND, keep_last, &search);
	if (!search.last_value)
		return NULL;

	const char *comma = strrchr(search.last_value, ',');

	return text_trim(comma ? comma + 1 : search.last_value);
}

/* NULL if it is none. Some proxies add the client's port. */
static char *told_address(const char *told)
{
	AUTO(base_url) struct base_url url = {0};
	struct in6_addr address;

	error_destroy(base_url_parse(told, &url));

	AUTO_FREE char *bare = host_without_brackets(url.host ? url.host : told);

	if (inet_pton(AF_INET6, bare, &address) == 1)
		return ipv6_text(&address);
	return inet_pton(AF_INET, bare, &address) == 1 ? TAKE(bare) : NULL;
}

static void read_client(struct request *request)
{
	struct arrival *arrival = &request->arrival;
	AUTO_FREE char *told = forwarded(request, "X-Forwarded-For");
	char *address = NULL;

	arrival->client_address = peer_address(request);
	arrival->is_on_agent_socket = !arrival->client_address;
	if (arrival->is_on_agent_socket)
		address = text_copy("local");
	else if (told)
		address = told_address(told);
	if (address)
		text_replace(&arrival->client_address, address);
}

static struct error *foreign_host(const struct site *site, const char *host)
{
	struct error *error = error_create(
		ERROR_FORBIDDEN, NULL, "This server does not answer to the name \"%.100s\"", host);
	AUTO_FREE char *url = site_url(site);

	if (!site->public_url.host)
		return error_with_remedy(error,
					 "Open it as localhost or 127.0.0.1, or start it with "
					 "--public-url and the address that you use.");
	return error_with_remedy(error, "Open it as %s%s", url,
				 site->is_behind_proxy
					 ? ", and have the proxy pass the Host header on."
					 : ", or change its --public-url.");
}

/* Any port will do: a tunnel may have another one at its far end. */
static bool is_our_host(const struct site *site, const char *host)
{
	if (host_is_loopback(host) || strcasecmp(host, site->listener.host) == 0 ||
	    text_equals(host, site->public_url.host) ||
	    certificate_covers(&site->certificate, host))
		return true;
	if (!site->has_tls && !site->is_behind_proxy)
		return false;
	/* Under a stranger's name no certificate fits, and an IP address cannot be rebound. */
	return !site->public_url.host || host_is_ip_address(host);
}

/* The address as the headers give it. */
static struct error *read_url(const struct request *request, struct base_url *url)
{
	const struct site *site = &request->server->site;
	AUTO_FREE char *scheme = forwarded(request, "X-Forwarded-Proto");
	AUTO_FREE char *told_host = forwarded(request, "X-Forwarded-Host");
	AUTO_FREE char *path = forwarded(request, "X-Forwarded-Prefix");
	const char *host = told_host ? told_host : request_header(request, "Host");
	bool is_https = scheme ? strcasecmp(scheme, "https") == 0 : site->has_tls;

	/* Browsers always send one. */
	if (!host)
		host = "localhost";

	AUTO_FREE char *text = text_format("%s://%s/%s", is_https ? "https" : "http", host,
					   path && !site->public_url.host ? path : "");
	AUTO(error) struct error *error = base_url_parse(text, url);

	if (error || strpbrk(host, "/#") || !is_our_host(site, url->host))
		return foreign_host(site, host);
	return NULL;
}

static bool has_origin(const struct request *request, const struct base_url *url)
{
	const char *header = request_header(request, "Origin");
	AUTO(base_url) struct base_url origin = {0};

	if (!header || !strstr(header, "://"))
		return false;
	error_destroy(base_url_parse(header, &origin));
	return origin.host && base_url_same_origin(&origin, url);
}

/* A proxy may drop the port or the whole Host. What is left of a tunnel's request is different. */
static bool came_by_public_url(const struct request *request)
{
	const struct site *site = &request->server->site;
	const struct base_url *url = &request->arrival.url;
	bool is_proxied = site->is_behind_proxy && request_header(request, "X-Forwarded-For");

	if (!site->public_url.host)
		return false;
	if (request_header(request, "Origin"))
		return has_origin(request, &site->public_url);
	return is_proxied || base_url_same_origin(url, &site->public_url) ||
	       (text_equals(url->host, site->public_url.host) && !host_is_loopback(url->host));
}

/* A proxy may pass the sub-path on, or take it off and perhaps leave its slash. */
static void take_sub_path(struct request *request)
{
	struct arrival *arrival = &request->arrival;
	const struct base_url *public_url = &request->server->site.public_url;
	const char *sub_path = public_url->host ? public_url->path : arrival->url.path;
	size_t size = strlen(sub_path) - 1;

	if (size && strncmp(request->path, sub_path, size) == 0 &&
	    (request->path[size] == '/' || !request->path[size])) {
		request->path = request->path[size] ? request->path + size : "/";
		text_replace(&arrival->url.path, text_copy(sub_path));
	}
	while (text_starts_with(request->path, "//"))
		request->path++;
}

static struct error *arrive_on_agent_socket(struct request *request)
{
	if (!text_starts_with(request->path, "/api/v1/agent/") &&
	    !text_equals(request->path, "/api/v1/health") &&
	    !text_equals(request->path, "/healthz"))
		return error_create(ERROR_FORBIDDEN, "Use the server's URL.",
				    "This socket is for agents only");
	return base_url_parse("http://localhost", &request->arrival.url);
}

struct error *arrival_read(struct request *request)
{
	struct arrival *arrival = &request->arrival;

	read_client(request);
	if (arrival->is_on_agent_socket)
		return arrive_on_agent_socket(request);
	TRY(read_url(request, &arrival->url));
	if (came_by_public_url(request)) {
		base_url_deinit(&arrival->url);
		base_url_copy(&request->server->site.public_url, &arrival->url);
	}
	take_sub_path(request);
	return NULL;
}

struct error *arrival_check_origin(const struct request *request)
{
	const char *origin = request_header(request, "Origin");

	if (!origin || has_origin(request, &request->arrival.url))
		return NULL;
	return error_create(ERROR_FORBIDDEN,
			    "Use Perfboard's own pages. If that is their address, start the server "
			    "with it as --public-url.",
			    "The request comes from another site, \"%.100s\"", origin);
}

char *server_public_url(const struct request *request)
{
	const struct site *site = &request->server->site;

	if (site->public_url.host || request->arrival.is_on_agent_socket)
		return site_url(site);
	return base_url_text(&request->arrival.url);
}

const char *request_client_address(const struct request *request)
{
	return request->arrival.client_address;
}

/* A link from another site needs no cookie: the page is the same for all, and then asks for itself.
 */
void request_set_session_cookie(struct request *request, const char *value, long long lifetime_s)
{
	const struct base_url *url = &request->arrival.url;

	text_replace(&request->cookie_to_set,
		     text_format("%s=%s; Path=%s; Max-Age=%lld; HttpOnly; SameSite=Strict%s",
				 request->server->cookie_name, value, url->path, lifetime_s,
				 url->is_https ? "; Secure" : ""));
}
