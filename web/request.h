/* One HTTP request, as the guards and the handlers see it. Text that is returned is borrowed. */
#pragma once

#include "web/server.h"

#define BODY_LIMIT_BYTES (1U << 20)

struct request {
	struct server *server;
	struct MHD_Connection *connection;
	const char *method; /* HEAD reads as GET */
	const char *path;   /* decoded */
	struct buffer body;

	/* Filled in before the handler is called. */
	struct user user;	    /* all zeros on a route that needs no login */
	const char *session_secret; /* NULL unless the caller came with a session cookie */
	struct task task;	    /* the one that the path names, or that of its run */
	struct run *run;	    /* the one that the path names, within `task` */

	char *cookie_to_set; /* a handler's Set-Cookie header */
};

void request_deinit(struct request *request);

/* These return NULL for one that is absent. A parameter that is blank counts as absent. */
const char *request_header(const struct request *request, const char *name);
const char *request_cookie(const struct request *request, const char *name);
const char *request_parameter(const struct request *request, const char *name);

/* Reads a number of decimal digits and nothing else. */
bool parse_whole_number(const char *text, int64_t *out);

/* Reads a whole number of up to `maximum`. Leaves *value alone if the parameter is absent. */
struct error *request_number(const struct request *request, const char *name, int64_t maximum,
			     int64_t *value);
struct error *request_required_number(const struct request *request, const char *name,
				      int64_t maximum, int64_t *value);

/* The body as a JSON object, whatever its Content-Type says. The caller owns *out. */
struct error *request_json(const struct request *request, json_t **out);
