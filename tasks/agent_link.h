/*
 * The server's end of the conversation with a joined node; see docs/agent-protocol.md. Whatever an
 * agent sends is untrusted, and reaches only its own node's queue.
 */
#pragma once

#include "tasks/node_queue.h"

/* These answer an agent's requests, on the threads that received them. */

/* Waits until there are orders, or for 10 s. The caller owns *orders, an array. */
struct error *agent_link_poll(struct scheduler *scheduler, int64_t node_id, const json_t *poll,
			      json_t **orders);

/* Consumes the reply. */
void agent_link_reply(struct scheduler *scheduler, int64_t node_id, json_t *reply);

/* Which run an agent means. */
struct run_key {
	int64_t id;
	int64_t stamp;
};

struct error *agent_link_deliver(struct scheduler *scheduler, int64_t node_id, struct run_key key,
				 const struct buffer *messages, bool *is_wanted);

/* The rest are the scheduler's, and need the queue's lock held. */

/* Consumes a question and waits for its result, for at most NODE_REPLY_TIMEOUT_S. */
struct error *agent_link_ask(struct node_queue *queue, json_t *message, json_t **result);

/* About once a second. */
void agent_link_tick(struct node_queue *queue);

/* Follows the node's revocation in the catalog. */
void agent_link_shut_out(struct node_queue *queue);

/* Ends the polls and questions that wait, and saves what is known of the runs. */
void agent_link_drain(struct node_queue *queue);
