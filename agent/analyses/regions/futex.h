/* Waiting on a word that is shared with other processes. */
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/clock.h"

static inline void futex_wake(uint32_t *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE, INT32_MAX);
}

/* Returns at once unless the word has that value, and may return early. */
static inline void futex_wait(uint32_t *word, uint32_t value, int64_t timeout_ns)
{
	const struct timespec timeout = {timeout_ns / NS_PER_S, timeout_ns % NS_PER_S};

	if (timeout_ns > 0)
		syscall(SYS_futex, word, FUTEX_WAIT, value, &timeout);
}
