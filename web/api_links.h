#pragma once

#include "web/request.h"

/* Issues a link in the caller's name, and gives it as JSON with its "url". */
struct error *link_issue(struct request *request, const struct user *holder,
			 struct credential *link, json_t **out);
