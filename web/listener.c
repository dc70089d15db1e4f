#include "web/listener.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdint.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/path.h"
#include "core/base/text.h"

#define ADDRESS_REMEDY "Give --listen as HOST:PORT, such as 127.0.0.1:7373."

union socket_address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

/* Returns the host without brackets, or NULL if there is no port. A pasted URL will do too. */
static char *split_address(const char *typed, unsigned *port)
{
	AUTO_FREE char *cleaned = path_from_input(typed);
	const char *separator = strstr(cleaned, "://");
	const char *start = separator ? separator + strlen("://") : cleaned;
	const char *colon = strrchr(start, ':');
	const char *digits = colon ? colon + 1 : start;
	size_t host_size = colon ? (size_t)(colon - start) : 0;
	unsigned long number = strtoul(digits, NULL, 10);

	if (!digits[0] || digits[strspn(digits, "0123456789")] || number > UINT16_MAX)
		return NULL;
	if (host_size >= 2 && start[0] == '[' && start[host_size - 1] == ']') {
		start++;
		host_size -= 2;
	}
	*port = (unsigned)number;
	return host_size ? memory_copy(start, host_size) : text_copy("127.0.0.1");
}

/* A name with both kinds of address gets IPv4, which is what a tunnel is most often aimed at. */
static struct error *resolve(const char *host, unsigned port, union socket_address *out)
{
	const struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
	AUTO_FREE char *service = text_format("%u", port);
	struct addrinfo *found = NULL;
	int code = getaddrinfo(host, service, &hints, &found);

	if (code != 0)
		return error_create(ERROR_INVALID, ADDRESS_REMEDY,
				    "Cannot find the host \"%s\": %s", host, gai_strerror(code));
	for (const struct addrinfo *next = found; next; next = next->ai_next) {
		if (out->any.sa_family != AF_INET && next->ai_addrlen <= sizeof(*out))
			memcpy(out, next->ai_addr, next->ai_addrlen);
	}
	freeaddrinfo(found);
	return NULL;
}

static bool is_loopback(const union socket_address *address)
{
	if (address->any.sa_family == AF_INET)
		return ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
	return IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
}

static bool is_wildcard(const union socket_address *address)
{
	if (address->any.sa_family == AF_INET)
		return address->v4.sin_addr.s_addr == htonl(INADDR_ANY);
	return IN6_IS_ADDR_UNSPECIFIED(&address->v6.sin6_addr);
}

static struct error *unencrypted(const char *host, unsigned port)
{
	struct error *error = error_create(
		ERROR_INVALID, NULL,
		"%s is not a loopback address, and passwords would cross the network unencrypted",
		host);
	unsigned shown = port ? port : 7373;

	return error_with_remedy(
		error,
		"Give `perfboard serve` --tls for a generated certificate, --tls-cert and "
		"--tls-key "
		"for your own, or --behind-proxy if a proxy provides HTTPS.\n"
		"Or listen on 127.0.0.1:%u, and reach it from your own machine with:\n"
		"  ssh -L %u:127.0.0.1:%u USER@THIS-MACHINE",
		shown, shown, shown);
}

static struct error *bind_failure(int code, const char *host, unsigned port)
{
	struct error *error = error_from_errno(code, NULL, "Cannot listen on %s:%u", host, port);

	if (code == EADDRINUSE)
		return error_with_remedy(error,
					 "Another program, perhaps another Perfboard, has that "
					 "port. Stop it, or take any free port with --listen %s:0.",
					 host);
	if (code == EACCES)
		return error_with_remedy(
			error,
			"A port below 1024 needs root or CAP_NET_BIND_SERVICE. Take "
			"another, such as --listen %s:7373.",
			host);
	return error_with_remedy(error, "Try an address such as --listen 127.0.0.1:7373.");
}

/* Returns the socket, and puts the port that it got in *address; or -1, with errno set. */
static int bind_socket(union socket_address *address)
{
	socklen_t size =
		address->any.sa_family == AF_INET ? sizeof(address->v4) : sizeof(address->v6);
	AUTO_FD int fd =
		socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	const int on = 1;

	/* Not the HTTP library's option for this, which lets two servers share a port. */
	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) != 0)
		return -1;
	if (bind(fd, &address->any, size) != 0 || listen(fd, SOMAXCONN) != 0 ||
	    getsockname(fd, &address->any, &size) != 0)
		return -1;
	return fd_take(&fd);
}

struct error *listener_open(const char *address, bool is_encrypted, struct listener *out)
{
	union socket_address resolved = {0};
	unsigned port = 0;
	AUTO_FREE char *host = split_address(address, &port);

	if (!host)
		return error_create(ERROR_INVALID, ADDRESS_REMEDY,
				    "\"%s\" does not end in a port from 0 to 65535", address);
	TRY(resolve(host, port, &resolved));
	out->is_loopback = is_loopback(&resolved);
	out->is_wildcard = is_wildcard(&resolved);
	if (!out->is_loopback && !is_encrypted)
		return unencrypted(host, port);
	out->host = strchr(host, ':') ? text_format("[%s]", host) : TAKE(host);
	out->fd = bind_socket(&resolved);
	if (out->fd < 0)
		return bind_failure(errno, out->host, port);
	out->port = ntohs(resolved.any.sa_family == AF_INET ? resolved.v4.sin_port
							    : resolved.v6.sin6_port);
	return NULL;
}

void listener_defer_accepts(const struct listener *listener)
{
	const int patience_s = 5;

	setsockopt(listener->fd, IPPROTO_TCP, TCP_DEFER_ACCEPT, &patience_s, sizeof(patience_s));
}

void listener_deinit(struct listener *listener)
{
	if (listener->host)
		fd_close(&listener->fd);
	text_replace(&listener->host, NULL);
}
