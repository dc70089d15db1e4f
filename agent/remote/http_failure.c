#include "agent/remote/http_failure.h"

#include <string.h>

#include "core/base/text.h"

#define ADDRESS_REMEDY "Check the address: it is the dashboard's, with its port and any sub-path."

static const char *proxy_variable(const struct endpoint *endpoint)
{
	static const char *const names[] = {"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"};

	for (size_t i = 0; i < ARRAY_LENGTH(names) && !endpoint_is_local(endpoint); i++) {
		const char *value = getenv(names[i]);

		if (value && value[0])
			return names[i];
	}
	return NULL;
}

static struct error *unreachable(const struct endpoint *endpoint, const char *reason)
{
	const char *variable = proxy_variable(endpoint);
	struct error *error = error_create(
		ERROR_BUSY,
		endpoint_is_local(endpoint) ? "Check that the server runs, and listens there."
					    : "Check the address, that the server runs and listens "
					      "beyond loopback, and "
					      "that no firewall is in the way.",
		"Cannot reach %s: %s", endpoint->url, reason);

	if (!variable)
		return error;
	return error_with_remedy(error, "%s A proxy is set in %s; no_proxy lists the exceptions.",
				 error->remedy, variable);
}

struct error *http_failure_of_transfer(const struct endpoint *endpoint, CURLcode code,
				       const char *detail, int os_code)
{
	switch (code) {
	case CURLE_SSL_PINNEDPUBKEYNOTMATCH:
		return error_create(ERROR_FORBIDDEN,
				    "If the server has a new certificate, give its new pin with "
				    "--pin. If not, another machine is answering in its place.",
				    "The certificate of %s does not match the pin", endpoint->url);
	case CURLE_PEER_FAILED_VERIFICATION:
		return error_create(ERROR_FORBIDDEN,
				    "Give the pin that the server prints with --pin, or its "
				    "authority's certificate with --ca-file.",
				    "The certificate of %s is not trusted (%s)", endpoint->url,
				    detail);
	case CURLE_SSL_CACERT_BADFILE:
		return error_create(ERROR_FORBIDDEN,
				    "Give a readable PEM file with --ca-file, or a pin with --pin.",
				    "Cannot read the certificate authorities in %s",
				    endpoint->ca_file ? endpoint->ca_file : "the system's store");
	case CURLE_SSL_CONNECT_ERROR:
		return error_create(ERROR_BUSY,
				    "Check the port, and that the server has TLS there.",
				    "Cannot start TLS with %s (%s)", endpoint->url, detail);
	case CURLE_GOT_NOTHING:
	case CURLE_UNSUPPORTED_PROTOCOL:
		return error_create(
			ERROR_BUSY,
			endpoint_uses_tls(endpoint) || endpoint_socket_path(endpoint)
				? "Check that the server runs."
				: "Check that the server runs. If it has TLS, use https://.",
			"%s closed the connection without an answer", endpoint->url);
	case CURLE_URL_MALFORMAT:
		return error_create(ERROR_INVALID, ADDRESS_REMEDY, "%s is not a server's address",
				    endpoint->url);
	case CURLE_COULDNT_RESOLVE_HOST:
		return unreachable(endpoint, "its name is not known");
	case CURLE_OPERATION_TIMEDOUT:
		return unreachable(endpoint, "it does not answer");
	case CURLE_COULDNT_CONNECT:
		return unreachable(endpoint, os_code ? strerror(os_code) : "no connection");
	default:
		return unreachable(endpoint, detail);
	}
}

struct error *http_failure_of_answer(const struct endpoint *endpoint, int status,
				     const char *location)
{
	if (location)
		return error_create(
			ERROR_FAILED,
			"Give the server's final address. A proxy's own login must leave "
			"out /api/v1.",
			"%s redirects to %.*s, and a token is never sent on", endpoint->url,
			(int)strcspn(location, "?"), location);
	if (status == 413)
		return error_create(ERROR_TOO_LARGE,
				    "Raise its limit: client_max_body_size, in nginx.",
				    "A proxy at %s refuses a request this large", endpoint->url);
	if (status >= 500 || status == 408 || status == 429)
		return error_create(ERROR_BUSY, "Check that the server behind it runs.",
				    "A proxy at %s answers with status %d", endpoint->url, status);
	return error_create(ERROR_FAILED, ADDRESS_REMEDY,
			    "%s does not answer as a Perfboard server (status %d)", endpoint->url,
			    status);
}
