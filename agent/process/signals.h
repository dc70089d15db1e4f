/* Signals as a descriptor, for the agent's poll loops. */
#pragma once

#include <stdbool.h>

/* Blocks SIGCHLD and the signals that ask a process to end, and returns a descriptor for them. */
int signals_open(void);

/* Reads all that are pending, and returns whether any asks this process to end. */
bool signals_read_stop(int fd);
