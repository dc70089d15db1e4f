/* The events that have one name on every CPU: perf's hardware, cache and software events. */
#pragma once

#include <stdint.h>

#include "core/base/text.h"

struct generic_event {
	uint32_t type;
	uint64_t config;
};

/* Takes a name or an alias in any case. Returns the usual name, which the caller frees, or NULL. */
char *generic_event_find(const char *name, struct generic_event *out);

/* Appends the usual names. */
void generic_events_list(struct text_list *names);
