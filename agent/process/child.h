/* A forked process of Perfboard's own, and the channel to it. */
#pragma once

#include "core/base/channel.h"

struct child {
	pid_t pid; /* 0 before it is started */
	struct channel *channel;
};

/*
 * Forks a process that calls `run` with its end of the channel and then exits. The caller has one
 * thread, and reaps the child, also after an error.
 */
struct error *child_start(struct child *child, void (*run)(int channel_fd, const void *argument),
			  const void *argument);

/* Sends a last message, with `error` in it unless that is NULL. It consumes both. */
void child_send_last(struct channel *channel, json_t *header, struct error *error);

/* The error in a message, or NULL. */
struct error *message_error(const struct message *message);
