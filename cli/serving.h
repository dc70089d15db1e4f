/* What the subcommands that answer HTTP have in common. */
#pragma once

#include <signal.h>
#include <stdio.h>

#include "web/server.h"

bool serving_is_over_ssh(void);

/* Over SSH, prints the command that forwards the port. */
void serving_print_tunnel(const struct server *server, FILE *stream);

/* Blocks the signals that end a server, for this thread and those that it starts. */
void serving_take_over_signals(sigset_t *endings);
