/* The API: one table of routes, each with who may use it. */
#pragma once

#include "web/body.h"

/* Whether a path is the API's to answer, be it with an error. */
bool routes_cover(const char *path);

/* The route that a request was let in to. */
struct route_match {
	const struct route *route;
	enum body_kind body;
};

/* Finds the route and checks the caller. It needs only the headers. */
struct error *routes_admit(struct request *request, struct route_match *out);

/* Answers a request that was admitted, once its body is there. The caller owns *out. */
struct error *routes_answer(struct request *request, const struct route_match *match, json_t **out);

/* Notes a request in the audit log, if its route has an action. Call it once, before answering. */
void routes_audit(const struct request *request, const struct route_match *match,
		  const struct error *refusal);
