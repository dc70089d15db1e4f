#pragma once

#include "web/request.h"

/* Logs request->user in: sets the cookie, in place of any that came, and gives the session. */
struct error *session_log_in(struct request *request, json_t **out);
