/* The supervisor's side of a task that runs under Valgrind. It reads none of Valgrind's output. */
#pragma once

#include "agent/analyses/simulate/folder.h"
#include "agent/process/child.h"

/* All zeros is a task that is not simulated. */
struct simulation {
	struct simulation_folder folder;
	uint32_t ended_count; /* executions of whose end the loader has been told */
};

/* Checks that the task's events and metrics can be simulated. `job` need not be a simulation. */
struct error *simulation_check(const struct job *job);

/* For a task that is simulated, makes its folder and names that in `job`. */
struct error *simulation_prepare(struct simulation *simulation, struct job *job);

/* The fact `recording`. */
json_t *simulation_method(void);

/* Starts the process that stands in for the recorder. It adds to `facts`. */
struct error *simulation_start_loader(struct simulation *simulation, const struct job *job,
				      json_t *facts, struct child *loader);

/* Once an execution's processes are gone. It may be called again for the same one. */
void simulation_note_tree_gone(struct simulation *simulation, uint32_t execution,
			       struct channel *loader);

void simulation_deinit(struct simulation *simulation);
