/* Why the kernel does not let a blocked thread be looked at, and what mends that. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/base/error.h"

/* For the errno of a look at process `pid`, at its system call or else at its memory. */
struct error *denial_explain(uint32_t pid, int code, bool is_of_memory);

/* kernel.yama.ptrace_scope, or 0 without Yama. */
int denial_yama_scope(void);

/* What an explanation goes by. */
struct denial_facts {
	int code;
	bool is_of_memory;
	int yama_scope;	    /* 0 without Yama */
	bool is_of_another; /* the process has a user id that is not ours */
	bool is_non_dumpable;
};

struct error *denial_error(struct denial_facts facts);
