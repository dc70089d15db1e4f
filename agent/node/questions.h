/* Answering a server's questions. Each is answered in a process of its own, as the account. */
#pragma once

#include "agent/node/limits.h"
#include "core/base/channel.h"

struct question {
	const struct message *message;
	const struct node_limits *limits;
};

bool question_is_known(const struct message *message);

/* For child_start(), with a struct question. It sends one NODE_REPLY. */
void question_answer(int channel_fd, const void *argument);
