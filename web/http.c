#include "web/http.h"

#include <microhttpd.h>

#include "core/base/memory.h"
#include "web/arrival.h"
#include "web/linger.h"
#include "web/plain_http.h"
#include "web/response.h"
#include "web/routes.h"

/* TLS 1.2 and later, and only with forward secrecy and authenticated encryption. */
#define TLS_PRIORITIES                                                                             \
	"NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2:-KX-ALL:+ECDHE-ECDSA:+ECDHE-RSA:-CIPHER-ALL:"  \
	"+AES-128-GCM:+AES-256-GCM:+CHACHA20-POLY1305:-SIGN-RSA-SHA1:-SIGN-ECDSA-SHA1"

enum {
	CONNECTION_LIMIT = 2048,
	/* A socket each, and at times a file. */
	FILES_PER_CONNECTION = 2,
	/* Displaced connections take a moment to close, so the library allows this part more. */
	HEADROOM_DIVISOR = 6,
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
	bool has_unread_body; /* it was refused on its headers alone */
};

static int socket_of(struct MHD_Connection *connection)
{
	const union MHD_ConnectionInfo *info =
		MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD);

	return info ? info->connect_fd : -1;
}

static struct connection *connection_of(const struct request *request)
{
	return MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
		->socket_context;
}

/* The time that a handler takes is not the client's idleness. */
static void set_served(const struct request *request, bool is_served)
{
	MHD_set_connection_option(request->connection, MHD_CONNECTION_OPTION_TIMEOUT,
				  is_served ? 0U : IDLE_TIMEOUT_S);
	connection_set_served(connection_of(request), is_served);
}

static struct error *admit(struct exchange *exchange)
{
	struct request *request = &exchange->request;

	TRY(arrival_read(request));
	return routes_cover(request->path) ? routes_admit(request, &exchange->match) : NULL;
}

static bool refuse(struct exchange *exchange)
{
	routes_audit(&exchange->request, &exchange->match, exchange->refusal);
	return respond_with_error(&exchange->request, exchange->refusal);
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
	exchange->has_unread_body =
		exchange->refusal && (awaits_consent || announced_bytes > DRAIN_LIMIT_BYTES);
	return exchange->has_unread_body ? refuse(exchange) : true;
}

static bool receive_body(struct exchange *exchange, const char *bytes, size_t size)
{
	exchange->received_bytes += size;
	connection_note_bytes(connection_of(&exchange->request), size);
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
		return refuse(exchange);
	if (!exchange->match.route)
		return respond_with_asset(request);

	set_served(request, true);

	AUTO(error) struct error *error = routes_answer(request, &exchange->match, &json);

	routes_audit(request, &exchange->match, error);
	set_served(request, false);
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
	if (!exchange)
		return;
	if (exchange->has_unread_body && reason == MHD_REQUEST_TERMINATED_COMPLETED_OK)
		linger_before_close(socket_of(connection));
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

/* The library tells of the end before it closes the socket, so its number is still this one's. */
static void on_connection(void *connections, struct MHD_Connection *connection, void **state,
			  enum MHD_ConnectionNotificationCode event)
{
	if (event == MHD_CONNECTION_NOTIFY_STARTED)
		*state = connections_add(connections, socket_of(connection));
	else
		connection_forget(TAKE(*state));
}

static void on_tls_connection(void *context, struct MHD_Connection *connection, void **state,
			      enum MHD_ConnectionNotificationCode event)
{
	struct server *server = context;

	on_connection(&server->connections, connection, state, event);
	if (event == MHD_CONNECTION_NOTIFY_STARTED)
		plain_http_turn_away(&server->site, socket_of(connection));
}

unsigned http_make_room_for_connections(void)
{
	const rlim_t wanted = (rlim_t)CONNECTION_LIMIT * FILES_PER_CONNECTION;
	struct rlimit files = {0};

	getrlimit(RLIMIT_NOFILE, &files);
	if (files.rlim_cur < wanted) {
		files.rlim_cur = files.rlim_max < wanted ? files.rlim_max : wanted;
		setrlimit(RLIMIT_NOFILE, &files);
	}

	/* Where they are scarce, a quarter is left for the catalog, run files and uploads. */
	rlim_t sockets = files.rlim_cur - files.rlim_cur / 4;

	return sockets < CONNECTION_LIMIT ? (unsigned)sockets : CONNECTION_LIMIT;
}

static struct MHD_Daemon *start_daemon(struct server *server, int *fd, unsigned flags,
				       unsigned connection_limit, const struct MHD_OptionItem *more)
{
	const struct MHD_OptionItem numbers[] = {
		{MHD_OPTION_LISTEN_SOCKET, fd_take(fd)},
		{MHD_OPTION_CONNECTION_LIMIT,
		 connection_limit + connection_limit / HEADROOM_DIVISOR},
		{MHD_OPTION_CONNECTION_TIMEOUT, IDLE_TIMEOUT_S},
		{MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY_BYTES},
		{MHD_OPTION_END},
	};

	return MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD |
					MHD_USE_ITC | flags,
				0, NULL, NULL, on_request, server, MHD_OPTION_ARRAY, numbers,
				MHD_OPTION_ARRAY, more, MHD_OPTION_NOTIFY_COMPLETED, on_completed,
				NULL, MHD_OPTION_UNESCAPE_CALLBACK, unescape, NULL, MHD_OPTION_END);
}

static struct MHD_Daemon *start_plain_daemon(struct server *server, int *fd,
					     struct connections *connections)
{
	const struct MHD_OptionItem options[] = {
		{MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)on_connection, connections},
		{MHD_OPTION_END},
	};

	return start_daemon(server, fd, 0, connections->limit, options);
}

static struct MHD_Daemon *start_tls_daemon(struct server *server)
{
	struct site *site = &server->site;
	/* So that one machine cannot shut all others out. */
	unsigned per_address = site->is_behind_proxy ? 0 : server->connection_limit / 2;
	const struct MHD_OptionItem options[] = {
		{MHD_OPTION_HTTPS_MEM_CERT, 0, site->certificate.chain_pem},
		{MHD_OPTION_HTTPS_MEM_KEY, 0, site->certificate.key_pem},
		{MHD_OPTION_HTTPS_PRIORITIES, 0, TLS_PRIORITIES},
		{MHD_OPTION_PER_IP_CONNECTION_LIMIT, per_address},
		{MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)on_tls_connection, server},
		{MHD_OPTION_END},
	};

	return start_daemon(server, &site->listener.fd, MHD_USE_TLS, server->connection_limit,
			    options);
}

struct error *http_start(struct server *server)
{
	struct site *site = &server->site;

	if (site->has_tls && MHD_is_feature_supported(MHD_FEATURE_TLS) != MHD_YES)
		return error_create(ERROR_UNSUPPORTED,
				    "Put a proxy in front, and use --behind-proxy.",
				    "This machine's libmicrohttpd was built without TLS");
	server->daemon = site->has_tls ? start_tls_daemon(server)
				       : start_plain_daemon(server, &site->listener.fd,
							    &server->connections);
	if (site->agent_socket.path)
		server->agent_daemon = start_plain_daemon(server, &site->agent_socket.fd,
							  &server->agent_connections);
	if (!server->daemon || (site->agent_socket.path && !server->agent_daemon))
		return error_create(ERROR_FAILED,
				    "Raise the limits on open files and processes (ulimit).",
				    "Cannot start the HTTP server");
	return NULL;
}

void http_stop(struct server *server)
{
	if (server->daemon)
		MHD_stop_daemon(TAKE(server->daemon));
	if (server->agent_daemon)
		MHD_stop_daemon(TAKE(server->agent_daemon));
}
