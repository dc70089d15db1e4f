/* Gives each lock a name of its own, which is the same in the next run where that can be. */
#pragma once

#include "agent/binary/data_names.h"
#include "agent/waiting/clue.h"
#include "core/base/string_pool.h"

/* Shared by those that come after very many others. */
#define OTHER_LOCKS_NAME "[other locks]"

/* Names the data at an address of a harvests' module. The caller frees the name. */
struct static_namer {
	char *(*name)(void *context, uint32_t module, uint64_t elf_addr, type_is_whole *is_whole);
	void *context;
};

/* All zeros is ready, apart from `statics`. */
struct lock_names {
	struct static_namer statics;
	struct string_pool locks; /* keys */
	struct text_list names;	  /* by lock */
	struct string_pool taken; /* every name that was wanted */
	struct map pid_by_claim;  /* by one of those and an execution */
};

/* Whether a type of this name is a lock, whose members mean nothing to its user. */
bool type_is_lock(const char *name);

/* For the lock that starts `offset` bytes before the clue's futex. The text stays in place. */
const char *lock_names_of_futex(struct lock_names *names, const struct clue *clue, uint32_t offset);

/* For one that has no address but is known as `title` in its process, as the GIL is. */
const char *lock_names_of_title(struct lock_names *names, const struct clue *clue,
				const char *title);

void lock_names_deinit(struct lock_names *names);
