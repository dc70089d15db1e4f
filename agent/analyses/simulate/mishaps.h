/* What went wrong under Valgrind, in words that say what to do. */
#pragma once

#include "core/base/json.h"

/* All zeros is none. The texts are owned, and as Valgrind logged them. */
struct mishaps {
	char *bad_bytes;      /* of an instruction that it lacks */
	char *bad_debug_info; /* the path of a file that it gave up on */
	char *refused_exec;   /* the path of a setuid program */
	char *failure;	      /* any other reason for which it gave up */
	char *bad_dump;	      /* what was wrong with the first */
	unsigned bad_dumps;
	unsigned cut_processes; /* that ended without writing their last counts */
	unsigned unseen_forks;	/* whose children start with their parent's counts */
};

void mishaps_note_bad_dump(struct mishaps *mishaps, const char *fault);

/* Why Valgrind could not run one of the processes, or NULL. */
struct error *mishaps_error(const struct mishaps *mishaps);

void mishaps_warn(const struct mishaps *mishaps, json_t *warnings);
void mishaps_deinit(struct mishaps *mishaps);
