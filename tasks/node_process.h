/* The local node: a child process that runs this same binary. */
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include "tasks/node_link.h"

struct node_process {
	const struct text_list *arguments; /* for NODE_SUBCOMMAND, borrowed; or NULL */
	struct rlimit open_files;	   /* for it and its programs: ours before we raised it */
	pid_t pid;
};

/* A transport that starts the process on each connect. It borrows `process`. */
struct node_transport node_process_transport(struct node_process *process);
