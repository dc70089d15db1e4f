/* A program under Valgrind, from its start or its fork to its exit or its next exec. */
#pragma once

#include "agent/analyses/simulate/tally.h"

struct simulated_mapping {
	struct object *object;
	uint64_t bias; /* from its ELF addresses to those at run time */
};

struct simulated_process {
	uint32_t pid;
	char *name; /* NULL for a forked one, until its parent is known */
	VECTOR(struct simulated_mapping) mappings; /* oldest first */
	struct map thread_rows;			   /* by Valgrind's number */
	int dump_fd;				   /* of the dump that it is writing, or -1 */
	bool has_ended;				   /* and has written all its counts */
};

/* `command` is its command line as Valgrind logs it, or NULL for a forked one. */
struct simulated_process *simulated_process_create(uint32_t pid, const char *command);
void simulated_process_destroy(struct simulated_process *process);

/* Gives a forked one the name and the mappings of `parent`, which is NULL if it is not known. */
void simulated_process_inherit(struct simulated_process *process,
			       const struct simulated_process *parent);

/* Adds one of its dumps to the latest execution. */
void simulated_process_add_dump(struct simulated_process *process, const struct dump *dump,
				struct tally *tally);
