/* A node: it answers a server's questions and runs its tasks, as node_protocol.h describes. */
#pragma once

/* Serves on `channel_fd` until that closes or a signal says to stop. Its programs end with it. */
void node_serve(int channel_fd);
