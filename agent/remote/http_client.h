/*
 * Requests to a Perfboard server's API. A client keeps its connections, and serves one thread at a
 * time. It follows no redirect. https_proxy, all_proxy and no_proxy apply, except to a server on
 * this machine. The caller ignores SIGPIPE.
 */
#pragma once

#include <poll.h>

#include "agent/remote/endpoint.h"
#include "core/base/buffer.h"
#include "core/base/json.h"

struct file_range {
	int fd;
	int64_t offset;
	int64_t size;
};

struct http_request {
	const char *method; /* NULL is POST if there is a body, else GET */
	const char *path;   /* under api/v1/, with its query; see http_escape() */
	const char *bearer; /* may be NULL */

	/* The body is `json`; or `file` and then `bytes`, of which either may be NULL. */
	const json_t *json;
	const struct file_range *file;
	const struct buffer *bytes;

	const int *download_fd; /* if set, a successful answer is written there, and not parsed */
	const int *cancel_fd;	/* if set, the request is given up once that is readable */
	int silence_limit_s;	/* how long no byte may move either way; 0 is 60 s */
};

struct http_response {
	int status;   /* 0 if no whole answer came */
	json_t *json; /* NULL for a download, and for an answer that is not Perfboard's */
};

void http_response_deinit(struct http_response *response);
DEFINE_AUTO_DEINIT(http_response)

struct http_client;

/* It copies `endpoint`, and does not connect yet. Make the first client before any thread. */
struct error *http_client_create(const struct endpoint *endpoint, struct http_client **out);
void http_client_destroy(struct http_client *client);
DEFINE_AUTO_DESTROY(http_client)

/*
 * Fills *out, also on failure. An error of the server's comes back as it was sent. ERROR_BUSY means
 * that trying again may help: the network failed, a proxy found no server, or it was cancelled. A
 * certificate that is not trusted is ERROR_FORBIDDEN, with no status.
 */
struct error *http_client_send(struct http_client *client, const struct http_request *request,
			       struct http_response *out);

/* A request under way, for a caller that makes several at once. It must not outlive its client. */
struct http_transfer;

/* It borrows only the request's descriptors, and ignores `cancel_fd`: destroying it cancels it. */
struct http_transfer *http_transfer_create(struct http_client *client,
					   const struct http_request *request);
void http_transfer_destroy(struct http_transfer *transfer);
DEFINE_AUTO_DESTROY(http_transfer)

/* Like poll() on one or more `others`, while the client's transfers go on. It may return early. */
void http_client_wait(struct http_client *client, struct pollfd *others, size_t count,
		      int timeout_ms);

/* While it yields, a large body leaves the link to other requests. */
void http_transfer_set_yielding(struct http_transfer *transfer, bool is_yielding);

/* How long no byte has moved. */
int64_t http_transfer_silence_ns(const struct http_transfer *transfer);

bool http_transfer_has_ended(const struct http_transfer *transfer);

/* Consumes a transfer that has ended, and gives what http_client_send() would. */
struct error *http_transfer_finish(struct http_transfer *ended, struct http_response *out);

/* Text as one part of a path, or one value of a query. The caller frees it. */
char *http_escape(const char *text);
