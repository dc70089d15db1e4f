/*
 * What an agent should do, from holding the runs that it lists against those that are live. Nothing
 * depends on an earlier answer having arrived. Both need the queue's lock, and append to `orders`.
 */
#pragma once

#include "tasks/node_queue.h"

/* As a poll arrives: notes which runs the agent holds, and which it has lost or should drop. */
void agent_orders_review(struct node_queue *queue, const json_t *held_runs, json_t *orders);

/* Whenever the queue has changed: starts, stops and questions. */
void agent_orders_gather(struct node_queue *queue, const json_t *held_runs, json_t *orders);
