/* One HTTP request, as the guards and the handlers see it. Text that is returned is borrowed. */
#pragma once

#include "store/catalog_credentials.h"
#include "store/catalog_projects.h"
#include "store/catalog_templates.h"
#include "web/download.h"
#include "web/server.h"

/* Where a request comes from and was sent to; see arrival.h. */
struct arrival {
	char *client_address;
	bool is_on_agent_socket;
	struct base_url url; /* of the server, as this client knows it */
};

struct request {
	struct server *server;
	struct MHD_Connection *connection;
	const char *method; /* HEAD reads as GET */
	const char *path;   /* decoded, and without any sub-path */
	struct arrival arrival;
	struct buffer body;
	uint64_t reserved_bytes; /* its share of the server's `large_body_bytes` */
	char *upload_path; /* of the body, on a route that takes a file; removed after the answer */
	int upload_fd;	   /* open while there is an `upload_path` */

	/* Filled in before the handler is called. */
	struct user user;	      /* all zeros on a route that needs no login */
	struct credential credential; /* the session, token or link that the caller came with */
	const char *session_secret;   /* NULL unless the caller came with a session cookie */
	int64_t id;		      /* the path's {id}, {task} or {run} */
	int64_t node_id;	      /* the path's {node}, or the node whose agent is asking */
	struct task task;	      /* the one that the path names, or that of its run */
	struct run *run;	/* the one that the path names, and then the only one in `task` */
	struct project project; /* the path's {project} */
	struct task_template saved_template; /* the path's {template} */

	/* Set by the handler. */
	char *cookie_to_set; /* a Set-Cookie header */
	char *subject;	     /* what the route's action was done to */
	struct download download;
	int64_t retry_after_s; /* for an answer of ERROR_BUSY */
	bool has_tried_password;
};

void request_deinit(struct request *request);

/* Says, for the audit log, what the request acts on. A task or run in the path is the default. */
void request_set_subject(struct request *request, const char *format, ...) PRINTF_LIKE(2, 3);

/* Answers with a download, and takes over `fd`. See struct download. */
void request_reply_with_file(struct request *request, int fd, const char *content_type,
			     const char *file_name);

/* These return NULL for one that is absent. A parameter that is blank counts as absent. */
const char *request_header(const struct request *request, const char *name);
const char *request_cookie(const struct request *request, const char *name);
const char *request_bearer_token(const struct request *request);
const char *request_parameter(const struct request *request, const char *name);

/* Appends each value of a parameter that may be repeated. */
void request_parameters(const struct request *request, const char *name, struct text_list *out);

/* Reads a number of decimal digits and nothing else. */
bool parse_whole_number(const char *text, int64_t *out);

/* Reads a whole number of up to `maximum`. Leaves *value alone if the parameter is absent. */
struct error *request_number(const struct request *request, const char *name, int64_t maximum,
			     int64_t *value);
struct error *request_required_number(const struct request *request, const char *name,
				      int64_t maximum, int64_t *value);

/* The body as a JSON object, whatever its Content-Type says. The caller owns *out. */
struct error *request_json(const struct request *request, json_t **out);
