#include "web/http.h"

#include <microhttpd.h>

#include "core/base/memory.h"
#include "web/guard.h"
#include "web/response.h"
#include "web/routes.h"

enum {
	CONNECTION_LIMIT = 512,
	IDLE_TIMEOUT_S = 30,
	/* For the headers. Every other server on localhost adds its cookies to ours. */
	CONNECTION_MEMORY_BYTES = 64 * 1024,
	/*
	 * How much of a refused body is read and dropped. Many clients see an answer only if they
	 * could send their whole request.
	 */
	DRAIN_LIMIT_BYTES = 16 * 1024 * 1024
};

/* A request, between the library's calls about it. */
struct exchange {
	struct request request;
	struct route_match match; /* without a route, it is for the web UI */
	struct error *refusal;
	size_t received_bytes;
	size_t dropped_bytes;
};

static struct error *admit(struct exchange *exchange)
{
	struct request *request = &exchange->request;

	TRY(guard_host(request));
	return routes_cover(request->path) ? routes_admit(request, &exchange->match) : NULL;
}

static bool receive_headers(struct exchange *exchange)
{
	const char *length = request_header(&exchange->request, "Content-Length");
	uint64_t announced_bytes = length ? strtoull(length, NULL, 10) : 0;
	bool awaits_consent = request_header(&exchange->request, "Expect") != NULL;

	exchange->refusal = admit(exchange);
	if (!exchange->refusal)
		exchange->refusal =
			body_check_size(&exchange->request, exchange->match.body, announced_bytes);
	if (!exchange->refusal)
		exchange->refusal = body_begin(&exchange->request, exchange->match.body);
	if (exchange->refusal && (awaits_consent || announced_bytes > DRAIN_LIMIT_BYTES))
		return respond_with_error(&exchange->request, exchange->refusal);
	return true;
}

static bool receive_body(struct exchange *exchange, const char *bytes, size_t size)
{
	exchange->received_bytes += size;
	if (!exchange->refusal)
		exchange->refusal = body_check_size(&exchange->request, exchange->match.body,
						    exchange->received_bytes);
	if (!exchange->refusal && exchange->match.route)
		exchange->refusal = body_append(&exchange->request, bytes, size);
	if (exchange->refusal)
		exchange->dropped_bytes += size;
	return exchange->dropped_bytes <= DRAIN_LIMIT_BYTES;
}

static bool answer(struct exchange *exchange)
{
	struct request *request = &exchange->request;
	AUTO_JSON json_t *json = NULL;

	if (exchange->refusal)
		return respond_with_error(request, exchange->refusal);
	if (!exchange->match.route)
		return respond_with_asset(request);

	/* The time that a handler takes is not the client's idleness. */
	MHD_set_connection_option(request->connection, MHD_CONNECTION_OPTION_TIMEOUT, 0U);

	AUTO(error) struct error *error = routes_answer(request, &exchange->match, &json);

	MHD_set_connection_option(request->connection, MHD_CONNECTION_OPTION_TIMEOUT,
				  (unsigned)IDLE_TIMEOUT_S);
	if (error)
		return respond_with_error(request, error);
	return request->download.content_type ? respond_with_download(request)
					      : respond_with_json(request, json);
}

/* Called once for the headers, then for each piece of the body, and then with no more. */
static enum MHD_Result on_request(void *server, struct MHD_Connection *connection, const char *url,
				  const char *method, const char *version, const char *bytes,
				  size_t *size, void **state)
{
	struct exchange *exchange = *state;
	bool goes_on = false;

	(void)version;
	if (!exchange) {
		*state = exchange = NEW(struct exchange);
		exchange->request = (struct request){
			.server = server,
			.connection = connection,
			.method = text_equals(method, "HEAD") ? "GET" : method,
			.path = url,
		};
		goes_on = receive_headers(exchange);
	} else if (*size) {
		goes_on = receive_body(exchange, bytes, *size);
		*size = 0;
	} else {
		goes_on = answer(exchange);
	}
	return goes_on ? MHD_YES : MHD_NO;
}

static void on_completed(void *unused, struct MHD_Connection *connection, void **state,
			 enum MHD_RequestTerminationCode reason)
{
	struct exchange *exchange = TAKE(*state);

	(void)unused;
	(void)connection;
	(void)reason;
	if (!exchange)
		return;
	request_deinit(&exchange->request);
	error_destroy(exchange->refusal);
	free(exchange);
}

/* A NUL would cut a path or a parameter short, so it becomes a byte that no UTF-8 text holds. */
static size_t unescape(void *unused, struct MHD_Connection *connection, char *text)
{
	size_t size = MHD_http_unescape(text);

	(void)unused;
	(void)connection;
	for (size_t i = 0; i < size; i++) {
		if (!text[i])
			text[i] = '\xff';
	}
	return size;
}

struct error *http_start(struct server *server)
{
	const struct MHD_OptionItem numbers[] = {
		{MHD_OPTION_LISTEN_SOCKET, fd_take(&server->listener.fd)},
		{MHD_OPTION_CONNECTION_LIMIT, CONNECTION_LIMIT},
		{MHD_OPTION_CONNECTION_TIMEOUT, IDLE_TIMEOUT_S},
		{MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY_BYTES},
		{MHD_OPTION_END},
	};

	server->daemon = MHD_start_daemon(
		MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL,
		NULL, on_request, server, MHD_OPTION_ARRAY, numbers, MHD_OPTION_NOTIFY_COMPLETED,
		on_completed, NULL, MHD_OPTION_UNESCAPE_CALLBACK, unescape, NULL, MHD_OPTION_END);
	if (!server->daemon)
		return error_create(ERROR_FAILED,
				    "Raise the limits on open files and processes (ulimit).",
				    "Cannot start the HTTP server");
	return NULL;
}

void http_stop(struct server *server)
{
	if (server->daemon)
		MHD_stop_daemon(TAKE(server->daemon));
}
