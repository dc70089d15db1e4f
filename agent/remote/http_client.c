#include "agent/remote/http_client.h"

#include <ctype.h>
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/param.h>

#include "agent/remote/http_failure.h"
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/memory.h"

#define ANSWER_LIMIT_BYTES ((size_t)256 << 20)
#define SET(client, option, value) (client)->curl.easy_setopt((client)->easy, option, value)
#define GET(client, item, out) (client)->curl.easy_getinfo((client)->easy, item, out)

enum {
	CONNECT_LIMIT_S = 10,
	DEFAULT_SILENCE_LIMIT_S = 60,
	KEEPALIVE_S = 5,
	UNACKNOWLEDGED_LIMIT_MS = 20000,
	UNSENT_LIMIT_BYTES = 64 * 1024,
	WAKE_MS = 1000
};

struct http_client {
	struct curl_library curl;
	struct endpoint endpoint;
	CURLM *multi;
	CURL *easy;
};

struct transfer {
	struct http_client *client;
	const struct http_request *request;
	struct curl_slist *headers;
	struct file_range file;
	const struct buffer *bytes;
	struct buffer json_text;
	int64_t position; /* in the body */
	int64_t moved_ns;
	struct buffer answer;
	struct error *error; /* why a callback gave up */
	char detail[CURL_ERROR_SIZE];
};

static void transfer_deinit(struct transfer *transfer)
{
	transfer->client->curl.easy_reset(transfer->client->easy);
	transfer->client->curl.slist_free_all(transfer->headers);
	buffer_deinit(&transfer->json_text);
	buffer_deinit(&transfer->answer);
	error_destroy(transfer->error);
}
DEFINE_AUTO_DEINIT(transfer)

void http_response_deinit(struct http_response *response)
{
	json_decref(TAKE(response->json));
}

struct error *http_client_create(const struct endpoint *endpoint, struct http_client **out)
{
	AUTO(http_client) struct http_client *client = NEW(struct http_client);

	TRY(curl_library_load(&client->curl));
	client->endpoint = (struct endpoint){text_copy(endpoint->url), text_copy(endpoint->pin),
					     text_copy(endpoint->ca_file)};
	client->multi = client->curl.multi_init();
	client->easy = client->curl.easy_init();
	if (!client->multi || !client->easy)
		return error_create(ERROR_FAILED, RAISE_OPEN_FILES_REMEDY, "libcurl cannot start");
	*out = TAKE(client);
	return NULL;
}

void http_client_destroy(struct http_client *client)
{
	if (!client)
		return;
	if (client->easy)
		client->curl.easy_cleanup(client->easy);
	if (client->multi)
		client->curl.multi_cleanup(client->multi);
	endpoint_deinit(&client->endpoint);
	free(client);
}

static size_t read_body(char *room, size_t unit, size_t count, void *context)
{
	struct transfer *transfer = context;
	const struct file_range *file = &transfer->file;
	int64_t file_left = file->size - transfer->position;
	ssize_t got = 0;

	if (file_left > 0) {
		got = pread(file->fd, room, MIN(unit * count, (size_t)file_left),
			    file->offset + transfer->position);
		if (got <= 0) {
			transfer->error = error_from_errno(
				got ? errno : ENODATA, "Check that nothing changes it meanwhile.",
				"Cannot read the file to send");
			return CURL_READFUNC_ABORT;
		}
	} else {
		got = (ssize_t)MIN(unit * count, transfer->bytes->size - (size_t)-file_left);
		memcpy(room, buffer_text(transfer->bytes) - file_left, (size_t)got);
	}
	transfer->position += got;
	transfer->moved_ns = clock_monotonic_ns();
	return (size_t)got;
}

/* libcurl starts over when a connection that it kept turns out to be dead. */
static int seek_body(void *context, curl_off_t offset, int origin)
{
	struct transfer *transfer = context;

	transfer->position = offset;
	return origin == SEEK_SET ? CURL_SEEKFUNC_OK : CURL_SEEKFUNC_CANTSEEK;
}

static int status_of(const struct http_client *client)
{
	long status = 0;

	GET(client, CURLINFO_RESPONSE_CODE, &status);
	return (int)status;
}

static size_t write_answer(const char *bytes, size_t unit, size_t count, void *context)
{
	struct transfer *transfer = context;
	const int *download_fd = transfer->request->download_fd;
	size_t size = unit * count;

	transfer->moved_ns = clock_monotonic_ns();
	if (download_fd && status_of(transfer->client) == 200) {
		if (!file_write_all(*download_fd, bytes, size))
			transfer->error = error_from_errno(errno, "Check that the disk has room.",
							   "Cannot store the download");
	} else if (transfer->answer.size + size > ANSWER_LIMIT_BYTES) {
		transfer->error =
			error_create(ERROR_TOO_LARGE, "Check the server's address.",
				     "The answer has more than %zu MiB", ANSWER_LIMIT_BYTES >> 20);
	} else {
		buffer_append(&transfer->answer, bytes, size);
	}
	return transfer->error ? 0 : size;
}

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

static void set_connection(const struct http_client *client, const char *path)
{
	const struct endpoint *endpoint = &client->endpoint;
	const char *socket_path = endpoint_socket_path(endpoint);
	AUTO_FREE char *url =
		text_format("%sapi/v1/%s", socket_path ? "http://localhost/" : endpoint->url, path);

	SET(client, CURLOPT_URL, url);
	SET(client, CURLOPT_UNIX_SOCKET_PATH, socket_path);
	if (endpoint_is_local(endpoint))
		SET(client, CURLOPT_PROXY, "");
	SET(client, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
	SET(client, CURLOPT_USERAGENT, "perfboard/" PERFBOARD_VERSION);
	SET(client, CURLOPT_NOSIGNAL, 1L);
	SET(client, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_LIMIT_S);
	SET(client, CURLOPT_SOCKOPTFUNCTION, tune_socket);
	SET(client, CURLOPT_TCP_KEEPALIVE, socket_path ? 0L : 1L);
	SET(client, CURLOPT_TCP_KEEPIDLE, (long)KEEPALIVE_S);
	SET(client, CURLOPT_TCP_KEEPINTVL, (long)KEEPALIVE_S);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
	/* Otherwise cancelling waits for a name server that does not answer. */
	SET(client, CURLOPT_QUICK_EXIT, 1L);
#endif
}

static struct error *set_trust(const struct http_client *client)
{
	const struct endpoint *endpoint = &client->endpoint;
	const char *ca_file = endpoint->ca_file ? endpoint->ca_file : getenv("SSL_CERT_FILE");

	SET(client, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
	if (ca_file && ca_file[0]) {
		SET(client, CURLOPT_CAINFO, ca_file);
		SET(client, CURLOPT_CAPATH, NULL);
	}
	if (!endpoint->pin)
		return NULL;
	if (SET(client, CURLOPT_PINNEDPUBLICKEY, endpoint->pin) != CURLE_OK)
		return error_create(ERROR_UNSUPPORTED, "Use --ca-file in its place.",
				    "This libcurl cannot check a pin");
	/* The key alone says who the server is, under whatever name it is reached. */
	if (!endpoint->ca_file) {
		SET(client, CURLOPT_SSL_VERIFYPEER, 0L);
		SET(client, CURLOPT_SSL_VERIFYHOST, 0L);
	}
	return NULL;
}

static void add_header(struct transfer *transfer, const char *line)
{
	transfer->headers = transfer->client->curl.slist_append(transfer->headers, line);
}

static struct error *set_bearer(struct transfer *transfer, const char *bearer)
{
	if (!bearer)
		return NULL;
	for (const char *next = bearer; *next; next++) {
		if (*next <= ' ' || *next > '~')
			return error_create(ERROR_INVALID, "Copy it again, and nothing around it.",
					    "The token has a character that no token has");
	}

	AUTO_FREE char *line = text_format("Authorization: Bearer %s", bearer);

	add_header(transfer, line);
	return NULL;
}

static void set_body(struct transfer *transfer)
{
	const struct http_client *client = transfer->client;
	const struct http_request *request = transfer->request;
	AUTO_FREE char *json = request->json ? json_dumps(request->json, JSON_COMPACT) : NULL;

	SET(client, CURLOPT_CUSTOMREQUEST, request->method);
	if (!json && !request->file && !request->bytes && !text_equals(request->method, "POST"))
		return;
	if (json)
		buffer_append_text(&transfer->json_text, json);
	if (request->file)
		transfer->file = *request->file;
	transfer->bytes = request->bytes ? request->bytes : &transfer->json_text;
	add_header(transfer, json ? "Content-Type: application/json"
				  : "Content-Type: application/octet-stream");
	SET(client, CURLOPT_POST, 1L);
	SET(client, CURLOPT_POSTFIELDSIZE_LARGE,
	    (curl_off_t)(transfer->file.size + (int64_t)transfer->bytes->size));
	SET(client, CURLOPT_READFUNCTION, read_body);
	SET(client, CURLOPT_READDATA, transfer);
	SET(client, CURLOPT_SEEKFUNCTION, seek_body);
	SET(client, CURLOPT_SEEKDATA, transfer);
}

static CURLcode wait_for_end(struct transfer *transfer)
{
	const struct http_client *client = transfer->client;
	const struct http_request *request = transfer->request;
	int limit_s = request->silence_limit_s ? request->silence_limit_s : DEFAULT_SILENCE_LIMIT_S;
	struct curl_waitfd cancel = {request->cancel_fd ? *request->cancel_fd : -1,
				     CURL_WAIT_POLLIN};
	int count = 0;

	transfer->moved_ns = clock_monotonic_ns();
	while (client->curl.multi_perform(client->multi, &count) == CURLM_OK && count) {
		if (clock_monotonic_ns() - transfer->moved_ns > limit_s * NS_PER_S)
			return CURLE_OPERATION_TIMEDOUT;
		client->curl.multi_wait(client->multi, &cancel, 1, WAKE_MS, NULL);
		if (cancel.revents) {
			transfer->error =
				error_create(ERROR_BUSY, NULL, "The request was cancelled");
			return CURLE_ABORTED_BY_CALLBACK;
		}
	}

	const CURLMsg *end = client->curl.multi_info_read(client->multi, &count);

	return end ? end->data.result : CURLE_FAILED_INIT;
}

static struct error *perform(struct transfer *transfer)
{
	const struct http_client *client = transfer->client;
	long os_code = 0;

	SET(client, CURLOPT_HTTPHEADER, transfer->headers);
	SET(client, CURLOPT_WRITEFUNCTION, write_answer);
	SET(client, CURLOPT_WRITEDATA, transfer);
	SET(client, CURLOPT_ERRORBUFFER, transfer->detail);
	client->curl.multi_add_handle(client->multi, client->easy);

	CURLcode code = wait_for_end(transfer);

	client->curl.multi_remove_handle(client->multi, client->easy);
	if (transfer->error)
		return TAKE(transfer->error);
	/* A refusal can come, and the connection close, while the body is still being sent. */
	if (code == CURLE_OK || status_of(client) >= 400)
		return NULL;
	GET(client, CURLINFO_OS_ERRNO, &os_code);
	return http_failure_of_transfer(&client->endpoint, code,
					transfer->detail[0] ? transfer->detail
							    : client->curl.easy_strerror(code),
					(int)os_code);
}

static struct error *read_answer(const struct transfer *transfer, struct http_response *out)
{
	const struct http_client *client = transfer->client;
	AUTO_JSON json_t *json =
		json_loadb(buffer_text(&transfer->answer), transfer->answer.size, 0, NULL);
	const char *location = NULL;

	out->status = status_of(client);
	if (out->status == 200 && (json || transfer->request->download_fd)) {
		out->json = TAKE(json);
		return NULL;
	}
	if (json_get_text(json, "kind") && json_get_text(json, "message")) {
		out->json = TAKE(json);
		return error_from_json(out->json);
	}
	GET(client, CURLINFO_REDIRECT_URL, &location);
	return http_failure_of_answer(&client->endpoint, out->status, location);
}

struct error *http_client_send(struct http_client *client, const struct http_request *request,
			       struct http_response *out)
{
	AUTO(transfer) struct transfer transfer = {.client = client, .request = request};

	*out = (struct http_response){0};
	set_connection(client, request->path);
	TRY(set_trust(client));
	TRY(set_bearer(&transfer, request->bearer));
	set_body(&transfer);
	TRY(perform(&transfer));
	return read_answer(&transfer, out);
}

char *http_escape(const char *text)
{
	struct buffer escaped = {0};

	for (const unsigned char *next = (const unsigned char *)text; *next; next++) {
		if (isalnum(*next) || strchr("-._~", *next))
			buffer_append_byte(&escaped, (char)*next);
		else
			buffer_format(&escaped, "%%%02X", *next);
	}
	return buffer_take(&escaped);
}
