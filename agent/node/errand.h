/* A question or an order from the server, cut down to what the node's limits allow. */
#pragma once

#include "agent/node/limits.h"
#include "agent/process/launch_plan.h"

/* `job` points at the other members, so an errand stays where it is. */
struct errand {
	struct job job;
	struct task_spec spec;
	struct account account;
	struct process_access access;
	struct program_dirs program_dirs;
	char *program_dirs_setting;
};

/*
 * Fills a zeroed errand from a message's "account" and "access", and borrows both arguments. It
 * does not yet ask whether the node acts as that account: see node_limits_check_account().
 */
struct error *errand_init(struct errand *errand, const json_t *header,
			  const struct node_limits *limits);

/* Adds the message's "task", and refuses a target that is beyond the user or the node. */
struct error *errand_read_task(struct errand *errand, const json_t *header);

void errand_deinit(struct errand *errand);
DEFINE_AUTO_DEINIT(errand)
