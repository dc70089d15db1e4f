#pragma once

#include <stdint.h>
#include <sys/time.h>
#include <time.h>

#define NS_PER_US 1000LL
#define NS_PER_MS 1000000LL
#define NS_PER_S 1000000000LL
#define SECONDS_PER_DAY 86400
#define MS_PER_DAY (SECONDS_PER_DAY * 1000LL)

static inline int64_t clock_read_ns(clockid_t clock)
{
	struct timespec now = {0};

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

static inline int64_t clock_timeval_ns(struct timeval time)
{
	return time.tv_sec * NS_PER_S + time.tv_usec * NS_PER_US;
}

/* For durations and deadlines. Samples carry this clock too. */
static inline int64_t clock_monotonic_ns(void)
{
	return clock_read_ns(CLOCK_MONOTONIC);
}

/* For dates that people read. It can jump. */
static inline int64_t clock_unix_ms(void)
{
	return clock_read_ns(CLOCK_REALTIME) / NS_PER_MS;
}

/* The timeout to give poll() so that it returns at `deadline_ns`, or within a minute. */
static inline int clock_timeout_ms(int64_t deadline_ns)
{
	int64_t left_ns = deadline_ns - clock_monotonic_ns();

	if (left_ns > 60 * NS_PER_S)
		return 60 * 1000;
	return left_ns <= 0 ? 0 : (int)((left_ns + NS_PER_MS - 1) / NS_PER_MS);
}
