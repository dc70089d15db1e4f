/* Containers' names, from the files that their runtimes keep. No daemon is asked. */
#pragma once

#include "agent/process/membership.h"

/*
 * The name of the container that `membership` has, or NULL if no readable file gives it. One of
 * Kubernetes is POD/CONTAINER. `root` goes before every path: "" for this machine. The caller frees
 * the result.
 */
char *container_name_find(const char *root, const struct membership *membership);
