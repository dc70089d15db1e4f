#include "agent/remote/http_client.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "agent/remote/http_connection.h"
#include "agent/remote/http_failure.h"
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/memory.h"

#define ANSWER_LIMIT_BYTES ((size_t)256 << 20)
#define SET(transfer, option, value)                                                               \
	(transfer)->client->curl.easy_setopt((transfer)->easy, option, value)
#define GET(transfer, item, out) (transfer)->client->curl.easy_getinfo((transfer)->easy, item, out)

enum {
	DEFAULT_SILENCE_LIMIT_S = 60,
	BODY_STEP_BYTES = 16 * 1024,
	WAKE_MS = 1000
};

struct http_client {
	struct curl_library curl;
	struct endpoint endpoint;
	CURLM *multi;
};

struct http_transfer {
	struct http_client *client;
	CURL *easy;
	struct curl_slist *headers;
	struct file_range file;
	struct buffer bytes;
	int64_t position; /* in the body */
	bool is_yielding;
	bool is_paused;
	int download_fd;
	struct buffer answer;

	int64_t moved_ns;
	int64_t silence_limit_ns;
	bool has_ended;
	CURLcode code;
	struct error *error; /* why it did not start, or a callback gave up */
	char detail[CURL_ERROR_SIZE];
};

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
	if (!client->multi)
		return error_create(ERROR_FAILED, RAISE_OPEN_FILES_REMEDY, "libcurl cannot start");
	*out = TAKE(client);
	return NULL;
}

void http_client_destroy(struct http_client *client)
{
	if (!client)
		return;
	if (client->multi)
		client->curl.multi_cleanup(client->multi);
	endpoint_deinit(&client->endpoint);
	free(client);
}

static size_t read_body(char *room, size_t unit, size_t count, void *context)
{
	struct http_transfer *transfer = context;
	const struct file_range *file = &transfer->file;
	int64_t file_left = file->size - transfer->position;
	size_t limit = MIN(unit * count, BODY_STEP_BYTES);
	ssize_t got = 0;

	transfer->is_paused = transfer->is_yielding && file_left > BODY_STEP_BYTES;
	if (transfer->is_paused)
		return CURL_READFUNC_PAUSE;
	if (file_left > 0) {
		got = pread(file->fd, room, MIN(limit, (size_t)file_left),
			    file->offset + transfer->position);
		if (got <= 0) {
			transfer->error = error_from_errno(
				got ? errno : ENODATA, "Check that nothing changes it meanwhile.",
				"Cannot read the file to send");
			return CURL_READFUNC_ABORT;
		}
	} else {
		got = (ssize_t)MIN(limit, transfer->bytes.size - (size_t)-file_left);
		memcpy(room, buffer_text(&transfer->bytes) - file_left, (size_t)got);
	}
	transfer->position += got;
	transfer->moved_ns = clock_monotonic_ns();
	return (size_t)got;
}

/* libcurl starts over when a connection that it kept turns out to be dead. */
static int seek_body(void *context, curl_off_t offset, int origin)
{
	struct http_transfer *transfer = context;

	transfer->position = offset;
	return origin == SEEK_SET ? CURL_SEEKFUNC_OK : CURL_SEEKFUNC_CANTSEEK;
}

static int status_of(const struct http_transfer *transfer)
{
	long status = 0;

	GET(transfer, CURLINFO_RESPONSE_CODE, &status);
	return (int)status;
}

static size_t write_answer(const char *bytes, size_t unit, size_t count, void *context)
{
	struct http_transfer *transfer = context;
	size_t size = unit * count;

	transfer->moved_ns = clock_monotonic_ns();
	if (transfer->download_fd >= 0 && status_of(transfer) == 200) {
		if (!file_write_all(transfer->download_fd, bytes, size))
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

static void add_header(struct http_transfer *transfer, const char *line)
{
	transfer->headers = transfer->client->curl.slist_append(transfer->headers, line);
}

static struct error *set_bearer(struct http_transfer *transfer, const char *bearer)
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

static void set_body(struct http_transfer *transfer, const struct http_request *request)
{
	AUTO_FREE char *json = request->json ? json_dumps(request->json, JSON_COMPACT) : NULL;

	SET(transfer, CURLOPT_CUSTOMREQUEST, request->method);
	if (!json && !request->file && !request->bytes && !text_equals(request->method, "POST"))
		return;
	if (json)
		buffer_append_text(&transfer->bytes, json);
	if (request->bytes)
		buffer_append(&transfer->bytes, request->bytes->bytes, request->bytes->size);
	if (request->file)
		transfer->file = *request->file;
	add_header(transfer, json ? "Content-Type: application/json"
				  : "Content-Type: application/octet-stream");
	SET(transfer, CURLOPT_POST, 1L);
	SET(transfer, CURLOPT_POSTFIELDSIZE_LARGE,
	    (curl_off_t)(transfer->file.size + (int64_t)transfer->bytes.size));
	SET(transfer, CURLOPT_READFUNCTION, read_body);
	SET(transfer, CURLOPT_READDATA, transfer);
	SET(transfer, CURLOPT_SEEKFUNCTION, seek_body);
	SET(transfer, CURLOPT_SEEKDATA, transfer);
}

static struct error *begin(struct http_transfer *transfer, const struct http_request *request)
{
	const struct http_client *client = transfer->client;

	if (!transfer->easy)
		return error_create(ERROR_BUSY, NULL, "libcurl cannot start a request");
	TRY(http_connection_configure(&client->curl, transfer->easy, &client->endpoint,
				      request->path));
	TRY(set_bearer(transfer, request->bearer));
	set_body(transfer, request);
	SET(transfer, CURLOPT_HTTPHEADER, transfer->headers);
	SET(transfer, CURLOPT_WRITEFUNCTION, write_answer);
	SET(transfer, CURLOPT_WRITEDATA, transfer);
	SET(transfer, CURLOPT_ERRORBUFFER, transfer->detail);
	SET(transfer, CURLOPT_PRIVATE, transfer);
	client->curl.multi_add_handle(client->multi, transfer->easy);
	return NULL;
}

struct http_transfer *http_transfer_create(struct http_client *client,
					   const struct http_request *request)
{
	struct http_transfer *transfer = NEW(struct http_transfer);
	int limit_s = request->silence_limit_s ? request->silence_limit_s : DEFAULT_SILENCE_LIMIT_S;

	transfer->client = client;
	transfer->easy = client->curl.easy_init();
	transfer->download_fd = request->download_fd ? *request->download_fd : -1;
	transfer->moved_ns = clock_monotonic_ns();
	transfer->silence_limit_ns = limit_s * NS_PER_S;
	/* What it has unless libcurl ends it. */
	transfer->code = CURLE_OPERATION_TIMEDOUT;
	transfer->error = begin(transfer, request);
	return transfer;
}

void http_transfer_destroy(struct http_transfer *transfer)
{
	if (!transfer)
		return;

	const struct curl_library *curl = &transfer->client->curl;

	curl->multi_remove_handle(transfer->client->multi, transfer->easy);
	curl->easy_cleanup(transfer->easy);
	curl->slist_free_all(transfer->headers);
	buffer_deinit(&transfer->bytes);
	buffer_deinit(&transfer->answer);
	error_destroy(transfer->error);
	free(transfer);
}

static void advance_transfers(const struct http_client *client)
{
	int count = 0;

	client->curl.multi_perform(client->multi, &count);
	for (const CURLMsg *end; (end = client->curl.multi_info_read(client->multi, &count));) {
		struct http_transfer *transfer = NULL;

		client->curl.easy_getinfo(end->easy_handle, CURLINFO_PRIVATE, &transfer);
		transfer->has_ended = true;
		transfer->code = end->data.result;
	}
}

void http_client_wait(struct http_client *client, struct pollfd *others, size_t count,
		      int timeout_ms)
{
	AUTO_FREE struct curl_waitfd *waits = NEW_ARRAY(struct curl_waitfd, count);

	for (size_t i = 0; i < count; i++) {
		waits[i].fd = others[i].fd;
		waits[i].events = (short)((others[i].events & POLLIN ? CURL_WAIT_POLLIN : 0) |
					  (others[i].events & POLLOUT ? CURL_WAIT_POLLOUT : 0));
	}
	client->curl.multi_wait(client->multi, waits, (unsigned)count, MIN(timeout_ms, WAKE_MS),
				NULL);
	poll(others, count, 0);
	advance_transfers(client);
}

void http_transfer_set_yielding(struct http_transfer *transfer, bool is_yielding)
{
	transfer->is_yielding = is_yielding;
	if (is_yielding || !transfer->is_paused)
		return;
	transfer->is_paused = false;
	transfer->client->curl.easy_pause(transfer->easy, CURLPAUSE_CONT);
}

int64_t http_transfer_silence_ns(const struct http_transfer *transfer)
{
	return clock_monotonic_ns() - transfer->moved_ns;
}

bool http_transfer_has_ended(const struct http_transfer *transfer)
{
	return transfer->has_ended || transfer->error ||
	       http_transfer_silence_ns(transfer) > transfer->silence_limit_ns;
}

static struct error *read_answer(const struct http_transfer *transfer, struct http_response *out)
{
	AUTO_JSON json_t *json =
		json_loadb(buffer_text(&transfer->answer), transfer->answer.size, 0, NULL);
	const char *location = NULL;

	out->status = status_of(transfer);
	if (out->status == 200 && (json || transfer->download_fd >= 0)) {
		out->json = TAKE(json);
		return NULL;
	}
	if (json_get_text(json, "kind") && json_get_text(json, "message")) {
		out->json = TAKE(json);
		return error_from_json(out->json);
	}
	GET(transfer, CURLINFO_REDIRECT_URL, &location);
	return http_failure_of_answer(&transfer->client->endpoint, out->status, location);
}

struct error *http_transfer_finish(struct http_transfer *ended, struct http_response *out)
{
	AUTO(http_transfer) struct http_transfer *transfer = ended;
	const struct http_client *client = transfer->client;
	long os_code = 0;

	*out = (struct http_response){0};
	if (transfer->error)
		return TAKE(transfer->error);
	/* A refusal can come, and the connection close, while the body is still being sent. */
	if (transfer->code == CURLE_OK || status_of(transfer) >= 400)
		return read_answer(transfer, out);
	GET(transfer, CURLINFO_OS_ERRNO, &os_code);
	return http_failure_of_transfer(
		&client->endpoint, transfer->code,
		transfer->detail[0] ? transfer->detail : client->curl.easy_strerror(transfer->code),
		(int)os_code);
}

struct error *http_client_send(struct http_client *client, const struct http_request *request,
			       struct http_response *out)
{
	struct http_transfer *transfer = http_transfer_create(client, request);
	struct pollfd cancel = {request->cancel_fd ? *request->cancel_fd : -1, POLLIN, 0};

	while (!http_transfer_has_ended(transfer)) {
		http_client_wait(client, &cancel, 1, WAKE_MS);
		if (cancel.revents && !http_transfer_has_ended(transfer))
			transfer->error =
				error_create(ERROR_BUSY, NULL, "The request was cancelled");
	}
	return http_transfer_finish(transfer, out);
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
