/* On the draining thread: takes and interns clues. Equal indexes are waits of one kind. */
#pragma once

#include "agent/recorder/process_table.h"
#include "agent/recorder/stack_table.h"
#include "agent/waiting/sighting.h"

struct clue_table;

/* Borrows `stacks`, whose harvest gets each new clue. */
struct clue_table *clue_table_create(struct stack_table *stacks);
void clue_table_destroy(struct clue_table *table);

/* Locks of the next execution are other locks, and may have the same names again. */
void clue_table_begin_execution(struct clue_table *table);

/* For the sample of a switch that blocks. Take it at once: descriptors get closed. */
uint32_t clue_table_from_switch(struct clue_table *table, const struct live_process *process,
				const struct perf_record *record);

uint32_t clue_table_from_sighting(struct clue_table *table, const struct live_process *process,
				  const struct sighting *sighting);
