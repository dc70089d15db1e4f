/* A node: it answers a server's questions and runs its tasks, as node_protocol.h describes. */
#pragma once

#include "agent/node/limits.h"

/*
 * Serves on `channel_fd` until that closes or a signal says to stop. Its programs end with it.
 * Call it in a process that has one thread and has never held a secret: recorders are forked from
 * it, and parse users' binaries as those users.
 */
void node_serve(int channel_fd, const struct node_limits *limits);
