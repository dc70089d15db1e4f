#include "web/site.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <limits.h>
#include <unistd.h>

#include "web/self_signed.h"

enum {
	/* A machine full of containers has hundreds of addresses, which come and go. */
	HOST_COUNT_LIMIT = 24
};

static struct error *set_public_url(struct site *site, const char *typed)
{
	const struct base_url *url = &site->public_url;

	TRY(base_url_parse(typed, &site->public_url));
	/* A request could not be told from one whose proxy has taken the path off. */
	if (text_equals(url->path, "/api/") || text_starts_with(url->path, "/api/v1/"))
		return error_create(ERROR_INVALID, "Give the address of the dashboard.",
				    "The path of --public-url cannot be %s", url->path);
	if (site->has_tls && !url->is_https)
		return error_create(
			ERROR_INVALID, "Start it with https://.",
			"--public-url starts with http://, but the server speaks HTTPS");
	return NULL;
}

struct error *site_open(const struct site_settings *settings, struct site *site)
{
	const char *key_path = settings->key_path ? settings->key_path : settings->certificate_path;

	site->has_tls = settings->has_tls;
	site->is_self_signed = settings->has_tls && !settings->certificate_path;
	site->is_behind_proxy = settings->is_behind_proxy;
	if (settings->public_url)
		TRY(set_public_url(site, settings->public_url));
	if (settings->certificate_path)
		TRY(certificate_load(settings->certificate_path, key_path, &site->certificate));
	TRY(listener_open(settings->address, site->has_tls || site->is_behind_proxy,
			  &site->listener));
	if (site->has_tls)
		listener_defer_accepts(&site->listener);
	if (settings->agent_socket)
		TRY(agent_socket_open(settings->agent_socket, &site->agent_socket));
	return NULL;
}

static char *machine_name(void)
{
	char name[HOST_NAME_MAX + 1] = "";

	gethostname(name, sizeof(name) - 1);
	return text_copy(host_is_name(name) ? name : "localhost");
}

static void add_host(struct text_list *hosts, const char *host)
{
	if (host && (host_is_name(host) || host_is_ip_address(host)) &&
	    hosts->count < HOST_COUNT_LIMIT &&
	    text_index(host, (const char *const *)hosts->items, hosts->count) < 0)
		text_list_add(hosts, host);
}

/* Not those of IPv6, which many machines change daily. */
static void add_machine_addresses(struct text_list *hosts)
{
	struct ifaddrs *interfaces = NULL;

	if (getifaddrs(&interfaces) != 0)
		return;
	for (const struct ifaddrs *next = interfaces; next; next = next->ifa_next) {
		const struct sockaddr_in *address = (const struct sockaddr_in *)next->ifa_addr;
		char text[INET_ADDRSTRLEN];

		if (address && address->sin_family == AF_INET)
			add_host(hosts, inet_ntop(AF_INET, &address->sin_addr, text, sizeof(text)));
	}
	freeifaddrs(interfaces);
}

struct error *site_certify(struct site *site, const char *data_folder)
{
	AUTO(text_list) struct text_list hosts = {0};
	AUTO_FREE char *machine = machine_name();

	if (!site->is_self_signed)
		return NULL;
	add_host(&hosts, site->public_url.host);
	add_host(&hosts, machine);
	add_host(&hosts, "localhost");
	add_host(&hosts, "127.0.0.1");
	add_host(&hosts, "[::1]");
	if (site->listener.is_wildcard)
		add_machine_addresses(&hosts);
	else
		add_host(&hosts, site->listener.host);
	return self_signed_load(data_folder, &hosts, &site->certificate);
}

void site_deinit(struct site *site)
{
	listener_deinit(&site->listener);
	agent_socket_deinit(&site->agent_socket);
	base_url_deinit(&site->public_url);
	certificate_deinit(&site->certificate);
}

const char *site_pin(const struct site *site)
{
	return site->is_behind_proxy || site->certificate.is_trusted ? NULL : site->certificate.pin;
}

static char *guess_host(const struct site *site)
{
	if (!site->listener.is_wildcard)
		return text_copy(site->listener.host);

	char *certified = site->is_self_signed ? NULL : certificate_first_name(&site->certificate);

	return certified ? certified : machine_name();
}

char *site_url(const struct site *site)
{
	if (site->public_url.host)
		return base_url_text(&site->public_url);

	AUTO_FREE char *host = guess_host(site);

	return base_url_text(&(struct base_url){site->has_tls, host, site->listener.port, "/"});
}
