/* A node as the API shows it to the caller. */
#pragma once

#include "web/request.h"

json_t *node_to_json(const struct request *request, struct node *node);

/* Reads the node afresh. The caller owns *out. */
struct error *node_describe(const struct request *request, int64_t id, json_t **out);
