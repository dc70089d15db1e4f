/* A child that runs this same binary. Any thread may start one. */
#pragma once

#include <sys/types.h>

#include "core/base/text.h"

/*
 * It gets `channel_fd` as NODE_CHANNEL_FD, and `input_fd`, or nothing for -1, as its standard
 * input. `arguments` may be NULL. Returns an errno value, or zero.
 */
int spawn_self(const char *subcommand, const struct text_list *arguments, int channel_fd,
	       int input_fd, pid_t *pid);
