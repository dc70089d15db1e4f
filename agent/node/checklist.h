/* The doctor's "checks", and the groups of probes that fill them. */
#pragma once

#include "agent/perf/access.h"
#include "agent/process/process_access.h"

/* Each appends to `checks`, a JSON array. `remedy` and `command` may be NULL. */
void check_ok(json_t *checks, const char *name, const char *format, ...) PRINTF_LIKE(3, 4);
void check_limited(json_t *checks, const char *name, const char *remedy, const char *command,
		   const char *format, ...) PRINTF_LIKE(5, 6);
void check_unavailable(json_t *checks, const char *name, const char *remedy, const char *command,
		       const char *format, ...) PRINTF_LIKE(5, 6);

/* Unavailable for the reason that `error` gives, with the command that its remedy quotes. */
void check_refused(json_t *checks, const char *name, const struct error *error);

/* The check of that name, or NULL. */
const json_t *check_find(const json_t *checks, const char *name);
bool check_is_ok(const json_t *checks, const char *name);

#define CHECK_USER_SAMPLING "User-mode sampling"
#define CHECK_KERNEL_SAMPLING "Kernel sampling"
#define CHECK_KERNEL_SYMBOLS "Kernel symbols"
#define CHECK_COUNTERS "Hardware counters"

/* What can be sampled, found by opening the events and buffers that a recording would. */
void sampling_checks_add(json_t *checks, const struct process_access *access);

/* What a wait analysis by `account` can measure. It follows from the checks of sampling too. */
void wait_checks_add(json_t *checks, const struct account *account);

/* The kernel's version, the limits on this process, and the sources of debug info. */
void system_checks_add(json_t *checks);

/* What a counters analysis can count, and whether it can simulate. */
void counter_checks_add(json_t *checks, const struct process_access *access);
