/*
 * What the draining thread could tell of a wait before its stack had names. Clues are interned, so
 * a wait carries only an index: see clue_table.h. The naming thread makes labels of it: labeller.h.
 */
#pragma once

#include "agent/waiting/wait_cause.h"

/* These need no table. */
enum {
	CLUE_RUNNABLE, /* the reason is `cpu` */
	CLUE_UNSEEN,   /* the reason is `unknown` */
	CLUE_FIXED_COUNT
};

/* Added to an index where the wait was not seen itself, but is like one that was. */
#define CLUE_ESTIMATED (1U << 31)

enum {
	CLUE_LARGE_VALUE = 4
};

enum data_region {
	REGION_NONE,
	REGION_STATIC,
	REGION_HEAP,
	REGION_STACK,
};

/* It has no padding, as its bytes are its key. */
struct clue {
	uint64_t futex_addr; /* 0 without one, or when there have been too many */
	uint64_t elf_addr;   /* of the futex, in REGION_STATIC */
	uint32_t module;     /* the same; as the harvests count them */
	uint32_t pid;	     /* with a futex */
	uint32_t execution;  /* with a futex */
	int32_t syscall;
	struct call_facts facts;
	uint8_t region; /* enum data_region */
	uint8_t hint;	/* enum kernel_hint: from wchan, as a polled stack has no kernel frames */
	uint8_t futex_value; /* the one expected, up to CLUE_LARGE_VALUE */
};

/* Each harvest has those that are new, in the order of their indexes. */
struct new_clue {
	struct clue clue;
	char *locked_path; /* of a file lock, or NULL */
};
