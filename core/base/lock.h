/* Conveniences for mutexes and condition variables. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

#include "core/base/clock.h"

static inline pthread_mutex_t *mutex_acquire(pthread_mutex_t *mutex)
{
	pthread_mutex_lock(mutex);
	return mutex;
}

static inline void mutex_cleanup(pthread_mutex_t **mutex)
{
	pthread_mutex_unlock(*mutex);
}

/* Holds a mutex to the end of the scope. */
/* NOLINTBEGIN(bugprone-macro-parentheses): it expands to a declaration. */
#define LOCK_SCOPE(lock)                                                                           \
	__attribute__((cleanup(mutex_cleanup), unused)) pthread_mutex_t *held_ = mutex_acquire(lock)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Waits for a condition. Returns false once clock_monotonic_ns() has passed the deadline. */
static inline bool condition_wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex,
					int64_t deadline_ns)
{
	const struct timespec deadline = {deadline_ns / NS_PER_S, deadline_ns % NS_PER_S};

	return pthread_cond_clockwait(condition, mutex, CLOCK_MONOTONIC, &deadline) == 0;
}
