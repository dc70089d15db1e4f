/* Stands in for the recorder of a simulation: it reads Valgrind's output as the task's account. */
#pragma once

#include "agent/analyses/simulate/folder.h"

/*
 * To the loader, besides the messages of control.h: the program's processes are gone. It follows
 * each execution's last report, which is sent before they are asked to end and write their counts.
 */
#define LOADER_TREE_GONE "tree-gone"

struct loader_setup {
	const struct job *job;
	const struct simulation_folder *folder;
	json_t *facts; /* `metrics` among them */
};

/* For child_start(), with a struct loader_setup. */
void loader_run(int channel_fd, const void *argument);
