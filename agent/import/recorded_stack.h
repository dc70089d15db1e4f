/* The stack of a sample of a perf.data file: from its call chain, and from its copy of the stack.
 */
#pragma once

#include "agent/import/recorded_code.h"
#include "agent/recorder/stack_walk.h"

/* Whether the event's samples have what it takes to unwind them here. `arch` may be NULL. */
bool event_can_unwind(const struct perf_event_attr *attr, const struct arch *arch);

/* `attr` is the sample's event, or NULL if its copy of the stack is not to be used. */
uint32_t recorded_stack_walk(struct stack_walker *walker, const struct recorded_code *code,
			     struct live_process *process, const struct sample_record *sample,
			     const struct perf_event_attr *attr);
