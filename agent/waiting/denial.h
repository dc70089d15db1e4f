/* Why the kernel does not let a blocked thread be looked at, and what mends that. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/base/error.h"
#include "core/base/json.h"

/* kernel.yama.ptrace_scope, or 0 without Yama. */
int denial_yama_scope(void);

struct denial_facts {
	int code;
	bool is_of_memory;
	int yama_scope;	    /* 0 without Yama */
	bool is_of_another; /* the process has a user id that is not ours */
	bool is_non_dumpable;
};

/* For the errno of a look at process `pid`, at its system call or else at its memory. */
struct denial_facts denial_examine(uint32_t pid, int code, bool is_of_memory);

struct error *denial_error(struct denial_facts facts);

/* Does nothing if `code` is 0. */
void denial_warn(struct denial_facts facts, json_t *warnings);
