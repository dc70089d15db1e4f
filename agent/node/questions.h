/* Answering a server's questions. Each is answered in a process of its own, as the account. */
#pragma once

#include "core/base/channel.h"

bool question_is_known(const struct message *message);

/* For child_start(), with the struct message that asks. It sends one NODE_REPLY. */
void question_answer(int channel_fd, const void *argument);
