/* The node of an agent: the child that answers questions and runs tasks. */
#pragma once

#include "agent/node/limits.h"
#include "agent/process/child.h"

struct forked_node {
	struct child child;
	json_t *about; /* as in docs/agent-protocol.md */
};

/* Call it before any thread, and before the secret is in memory: recorders inherit all of that. */
struct error *forked_node_start(struct forked_node *node, const struct node_limits *limits);

/* Takes what a doctor's result says of the machine, and returns whether `about` changed. */
bool forked_node_update_about(struct forked_node *node, const json_t *result);

/* Has it end its programs and exit. The error says how it ended, for one that went unasked. */
struct error *forked_node_end(struct forked_node *node);

void forked_node_deinit(struct forked_node *node);
DEFINE_AUTO_DEINIT(forked_node)
