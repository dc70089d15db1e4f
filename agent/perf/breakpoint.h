/* An event that samples a thread's registers whenever it reaches an instruction. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/* It is off, and only for user mode. Returns -1 with errno set. */
int breakpoint_open(pid_t tid, uint64_t runtime_addr);
