/* Reading which nodes a request means. A node is given by its name or its id. */
#pragma once

#include "web/request.h"

/*
 * Takes "node" and "nodes" out of a body, and appends their ids, each once. With neither, *out
 * stays empty, which leaves the choice to the scheduler.
 */
struct error *nodes_from_json(struct catalog *catalog, json_t *body, struct id_list *out);

/* The `node` parameter. Leaves *id alone if it is absent. */
struct error *request_node(const struct request *request, int64_t *id);

/* The same, or else the scheduler's default node. */
struct error *request_node_or_default(const struct request *request, int64_t *id);
