/* Signals as a descriptor, for the agent's poll loops. */
#pragma once

/* Blocks SIGCHLD and the signals that ask a process to end, and returns a descriptor for them. */
int signals_open(void);

/* Reads all that are pending, and returns the last that asks this process to end, or 0. */
int signals_read_stop(int fd);
