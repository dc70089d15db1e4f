/*
 * Where a request comes from, and which address it was sent to. What a proxy says of either counts
 * only if the server was told that it is behind one.
 */
#pragma once

#include "web/request.h"

/*
 * Fills in request->arrival, and takes the sub-path off request->path. Refuses a Host that is not
 * ours, which is how a page on a rebound DNS name would come.
 */
struct error *arrival_read(struct request *request);

/* Refuses a request that another site's page has made. */
struct error *arrival_check_origin(const struct request *request);

/* The public URL, or else the one that this request used, with its final slash. Free it. */
char *server_public_url(const struct request *request);

/* The client's IP address; "local" on the agents' socket. */
const char *request_client_address(const struct request *request);

/* Has the answer set the session cookie. A lifetime of 0 removes it. */
void request_set_session_cookie(struct request *request, const char *value, long long lifetime_s);
