/* Taking in the body of a request that was admitted. */
#pragma once

#include "web/request.h"

/* What a route takes, which decides how large it may be and where it goes. */
enum body_kind {
	BODY_JSON,     /* in request->body */
	BODY_MESSAGE,  /* the same, as large as one header of a node's message */
	BODY_MESSAGES, /* the same, as large as one whole message */
	BODY_FILE      /* at request->upload_path, up to the server's upload limit */
};

/* Fails with ERROR_TOO_LARGE, or with ERROR_BUSY if there is no memory for it just now. */
struct error *body_check_size(struct request *request, enum body_kind kind, uint64_t size);

struct error *body_begin(struct request *request, enum body_kind kind);
struct error *body_append(struct request *request, const void *bytes, size_t size);
