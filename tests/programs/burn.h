/* Spends a known CPU time in the function that uses it. A macro, so that it leaves no frame. */
#pragma once

#include <time.h>

#define NOINLINE __attribute__((noinline))

/* Keeps a call from becoming a jump, which would take its caller off the stack. */
#define KEEP_FRAME() __asm__ volatile("" ::: "memory")

#define BURN_MS(milliseconds)                                                                      \
	do {                                                                                       \
		struct timespec began_;                                                            \
		struct timespec now_;                                                              \
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &began_);                                   \
		do {                                                                               \
			for (volatile int spin_ = 0; spin_ < 200000;)                              \
				spin_ = spin_ + 1;                                                 \
			clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now_);                             \
		} while ((now_.tv_sec - began_.tv_sec) * 1000000000L + now_.tv_nsec -              \
				 began_.tv_nsec <                                                  \
			 1000000L * (milliseconds));                                               \
	} while (0)
