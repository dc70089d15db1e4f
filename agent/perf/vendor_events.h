/*
 * The names that a CPU's maker gives its events, from libpfm4. Its tables take milliseconds to
 * load, so that is done on use. It has its own copy of the kernel's header, which stays in here.
 */
#pragma once

#include <stdint.h>

#include "core/base/json.h"

struct vendor_events;

/* NULL if the library is not installed. It stays loaded. Only one thread may use it. */
struct vendor_events *vendor_events_create(void);
void vendor_events_destroy(struct vendor_events *vendor);

struct vendor_event {
	uint32_t type;
	uint64_t configs[3];
	bool excludes_user;
	bool excludes_kernel;
};

/* ERROR_NOT_FOUND if the CPU has no such event, and ERROR_INVALID if what follows it is wrong. */
struct error *vendor_events_encode(const struct vendor_events *vendor, const char *name,
				   struct vendor_event *out);

/* An object with the meaning of each of the cores' events, by name. */
json_t *vendor_events_list(const struct vendor_events *vendor);
