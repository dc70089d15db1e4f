/* The kernel's sched_wakeup tracepoint, which tells when a blocked thread became runnable. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct wakeup_tracepoint {
	uint64_t id;	     /* 0 if it cannot be used */
	uint32_t tid_offset; /* of the woken thread's id, in a sample's raw data */
};

/*
 * It needs root, and the first PID namespace, whose ids its records have. Where tracefs is not
 * mounted, it is read through a mount that is attached nowhere.
 */
struct wakeup_tracepoint wakeup_tracepoint_find(void);

/* From the text of the tracepoint's `format` file. */
struct wakeup_tracepoint wakeup_tracepoint_parse(const char *format);
