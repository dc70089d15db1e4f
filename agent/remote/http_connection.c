#include "agent/remote/http_connection.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include "core/base/text.h"

enum {
	CONNECT_LIMIT_S = 10,
	KEEPALIVE_S = 5,
	UNACKNOWLEDGED_LIMIT_MS = 20000,
	UNSENT_LIMIT_BYTES = 32 * 1024
};

/*
 * The kernel gives up on a peer that acknowledges nothing. It also queues little, so that on a slow
 * link a body is taken from us as it leaves, and its last megabytes do not look like silence.
 */
static int tune_socket(void *context, curl_socket_t fd, curlsocktype purpose)
{
	(void)context;
	(void)purpose;
	setsockopt(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, &(int){UNACKNOWLEDGED_LIMIT_MS}, sizeof(int));
	setsockopt(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){UNSENT_LIMIT_BYTES}, sizeof(int));
	return CURL_SOCKOPT_OK;
}

static void set_address(const struct curl_library *curl, CURL *easy,
			const struct endpoint *endpoint, const char *path)
{
	const char *socket_path = endpoint_socket_path(endpoint);
	AUTO_FREE char *url =
		text_format("%sapi/v1/%s", socket_path ? "http://localhost/" : endpoint->url, path);

	curl->easy_setopt(easy, CURLOPT_URL, url);
	curl->easy_setopt(easy, CURLOPT_UNIX_SOCKET_PATH, socket_path);
	if (endpoint_is_local(endpoint))
		curl->easy_setopt(easy, CURLOPT_PROXY, "");
	curl->easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
	curl->easy_setopt(easy, CURLOPT_USERAGENT, "perfboard/" PERFBOARD_VERSION);
	curl->easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
	curl->easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_LIMIT_S);
	curl->easy_setopt(easy, CURLOPT_SOCKOPTFUNCTION, tune_socket);
	curl->easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, socket_path ? 0L : 1L);
	curl->easy_setopt(easy, CURLOPT_TCP_KEEPIDLE, (long)KEEPALIVE_S);
	curl->easy_setopt(easy, CURLOPT_TCP_KEEPINTVL, (long)KEEPALIVE_S);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
	/* Otherwise cancelling waits for a name server that does not answer. */
	curl->easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
#endif
}

static struct error *set_trust(const struct curl_library *curl, CURL *easy,
			       const struct endpoint *endpoint)
{
	const char *ca_file = endpoint->ca_file ? endpoint->ca_file : getenv("SSL_CERT_FILE");

	curl->easy_setopt(easy, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
	if (ca_file && ca_file[0]) {
		curl->easy_setopt(easy, CURLOPT_CAINFO, ca_file);
		curl->easy_setopt(easy, CURLOPT_CAPATH, NULL);
	}
	if (!endpoint->pin)
		return NULL;
	if (curl->easy_setopt(easy, CURLOPT_PINNEDPUBLICKEY, endpoint->pin) != CURLE_OK)
		return error_create(ERROR_UNSUPPORTED, "Use --ca-file in its place.",
				    "This libcurl cannot check a pin");
	/* The key alone says who the server is, under whatever name it is reached. */
	if (!endpoint->ca_file) {
		curl->easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, 0L);
		curl->easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, 0L);
	}
	return NULL;
}

struct error *http_connection_configure(const struct curl_library *curl, CURL *easy,
					const struct endpoint *endpoint, const char *path)
{
	set_address(curl, easy, endpoint, path);
	return set_trust(curl, easy, endpoint);
}
