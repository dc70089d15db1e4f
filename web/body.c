#include "web/body.h"

#include <errno.h>
#include <inttypes.h>

#include "core/base/file.h"
#include "store/data_folder.h"

#define JSON_LIMIT_BYTES (1U << 20)
/* Anyone can send these, on every connection at once. */
#define STRANGER_LIMIT_BYTES (64U << 10)

/* Of all bodies in memory that are larger than an agent's usual parcel. */
#define LARGE_BODY_BYTES (4U << 20)
#define LARGE_BODIES_LIMIT_BYTES (1U << 30)

static uint64_t limit_of(const struct request *request, enum body_kind kind)
{
	switch (kind) {
	case BODY_FILE:
		return request->server->upload_limit_bytes;
	case BODY_MESSAGE:
		return MESSAGE_HEADER_LIMIT_BYTES;
	case BODY_MESSAGES:
		return MESSAGE_HEADER_LIMIT_BYTES + MESSAGE_PAYLOAD_LIMIT_BYTES;
	default:
		return request->user.id || request->node_id ? JSON_LIMIT_BYTES
							    : STRANGER_LIMIT_BYTES;
	}
}

/* So that a node which sends too much at once cannot use up the server's memory. */
static struct error *reserve_memory(struct request *request, uint64_t size)
{
	if (size <= LARGE_BODY_BYTES || size <= request->reserved_bytes)
		return NULL;

	uint64_t more = size - request->reserved_bytes;

	if (atomic_fetch_add(&request->server->large_body_bytes, more) + more <=
	    LARGE_BODIES_LIMIT_BYTES) {
		request->reserved_bytes = size;
		return NULL;
	}
	request->server->large_body_bytes -= more;
	return error_create(ERROR_BUSY, "Try again in a moment.",
			    "The server is taking in too many large reports");
}

struct error *body_check_size(struct request *request, enum body_kind kind, uint64_t size)
{
	uint64_t limit = limit_of(request, kind);

	if (size <= limit)
		return kind == BODY_FILE ? NULL : reserve_memory(request, size);
	if (kind == BODY_FILE)
		return error_create(ERROR_TOO_LARGE,
				    "Record a shorter run, or ask an admin to raise --max-upload.",
				    "The file is larger than the server's limit of %" PRIu64 " MiB",
				    limit >> 20);
	return error_create(ERROR_TOO_LARGE, "Send less.",
			    "The request's body is larger than %" PRIu64 " bytes", limit);
}

struct error *body_begin(struct request *request, enum body_kind kind)
{
	if (kind != BODY_FILE)
		return NULL;
	return data_folder_create_draft(request->server->data_folder, &request->upload_path,
					&request->upload_fd);
}

struct error *body_append(struct request *request, const void *bytes, size_t size)
{
	if (!request->upload_path)
		buffer_append(&request->body, bytes, size);
	else if (!file_write_all(request->upload_fd, bytes, size))
		return error_from_errno(errno, "Ask an admin to free some space on the server.",
					"Cannot store the upload");
	return NULL;
}
