/*
 * What a node says, made fit to store and to show; see docs/agent-protocol.md. A copy has only the
 * known members, each of its type and of a bounded size.
 */
#pragma once

#include "core/base/json.h"

/* Of a poll's `about`. A member of another type is null. */
json_t *node_about_read(const json_t *untrusted);

/* Of the result of a question of that type. One that no page shows is returned as it is. */
json_t *node_answer_read(const char *type, json_t *untrusted);

struct error *node_error_read(const json_t *untrusted);
