/*
 * Looks at blocked threads from outside, on a thread of its own, through /proc and
 * process_vm_readv. That needs no privilege and never disturbs a call, as ptrace would. It is for
 * an account that may not sample context switches, and for threads that blocked before an attach.
 */
#pragma once

#include "agent/waiting/sighting.h"

enum poll_need {
	POLL_NEVER,  /* it has ended */
	POLL_ONCE,   /* until it has been looked at */
	POLL_SELDOM, /* it runs without blocking, or is still in a wait that was seen */
	POLL_OFTEN,
	POLL_NEED_COUNT
};

struct poller;

/* Returns NULL if no thread can be started. The functions below accept that. */
struct poller *poller_create(size_t stack_bytes);
void poller_destroy(struct poller *poller);

/* Neither of these waits for a look. */
void poller_watch(struct poller *poller, uint32_t pid, uint32_t tid, enum poll_need need);

/* Appends what has been seen since the last call, oldest first. */
void poller_take(struct poller *poller, struct sighting_list *out);
