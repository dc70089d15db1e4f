#pragma once

#include "web/request.h"

/*
 * Writes the audit entry of a request that has been dealt with. `refusal` is NULL if it succeeded.
 * A failure to write goes to the server's log, with the entry.
 */
void audit_request(const struct request *request, const char *action, const struct error *refusal);
