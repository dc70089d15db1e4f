/* Follows Valgrind's log, takes each dump as it is written, and notes what went wrong. */
#pragma once

#include "agent/analyses/simulate/folder.h"
#include "agent/analyses/simulate/mishaps.h"
#include "agent/analyses/simulate/process.h"

struct follower {
	const struct simulation_folder *folder;
	struct tally *tally;
	struct buffer partial_line;
	char *version; /* Valgrind's; NULL until it has started */
	struct mishaps mishaps;

	/* Of the present execution. */
	VECTOR(struct simulated_process *) processes;
	struct map latest_by_pid;
	struct map by_call_block; /* who dumped before a fork, by that dump's last block */
};

/* Reads a little of what waits in the log. Returns whether there was anything. */
bool follower_read(struct follower *follower);

/* Once an execution's processes are gone: takes what is left of them. */
void follower_end_execution(struct follower *follower);

void follower_deinit(struct follower *follower);
