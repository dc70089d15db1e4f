/* System calls of the machine that records: their names, and what each kind can block on. */
#pragma once

#include <stdint.h>

enum {
	SYSCALL_NONE = -1, /* the thread is in none, as in a page fault */
	SYSCALL_UNKNOWN = -2,
	SYSCALL_ARGUMENT_COUNT = 6,
};

struct system_call {
	int32_t number;
	uint64_t arguments[SYSCALL_ARGUMENT_COUNT];
};

enum call_kind {
	CALL_OTHER,
	CALL_DESCRIPTOR, /* whatever its first argument is */
	CALL_TRANSFER,	 /* either of two descriptors */
	CALL_POLL,
	CALL_SELECT,
	CALL_EPOLL,
	CALL_FUTEX,
	CALL_FCNTL,
	CALL_FLOCK,
	CALL_RING,    /* io_uring */
	CALL_RESTART, /* a sleep, a poll or a futex that a stop has interrupted */
	CALL_OPEN,
	CALL_SYNC,
	CALL_FILE,
	CALL_SOCKET,
	CALL_ACCEPT,
	CALL_SLEEP,
	CALL_CHILD,
	CALL_SIGNAL,
	CALL_MESSAGE, /* System V and POSIX queues */
	CALL_SEMAPHORE,
};

/* NULL for a number that the kernel's headers did not have. */
const char *system_call_name(int32_t number);

/* SYSCALL_UNKNOWN for any other name. */
int32_t system_call_number(const char *name);

enum call_kind system_call_kind(int32_t number);
