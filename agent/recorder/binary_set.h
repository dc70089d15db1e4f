/*
 * The binaries that the sampled processes have mapped, each opened as soon as it is seen. Each
 * owner of processes has their own, so nothing that was opened for one serves another.
 */
#pragma once

#include "agent/recorder/owner_table.h"
#include "agent/unwind/frame_info.h"
#include "core/profile/profile.h"

struct binary {
	enum module_kind kind;
	char *path;
	char *build_id;			/* or NULL */
	char *root;			/* as in struct binary_place */
	struct elf_file *file;		/* NULL if there is none, or it could not be had */
	struct frame_info *frame_info;	/* NULL without a file */
	uint32_t module;		/* NO_INDEX until it is in a stack */
	struct map locations;		/* by address and its kind */
	const struct file_owner *owner; /* as in struct binary_place */

	/* For the generated code of one process; else NULL. */
	struct jit_process *jit;
	struct binary *shown_as; /* its module, which all processes of its runtime share */
};

struct binary_set;

/* Borrows `search`. `opener` is the socket for mapped_file_open(). */
struct binary_set *binary_set_create(enum target_kind target, const struct debug_search *search,
				     int opener);
void binary_set_destroy(struct binary_set *set);

/* What a process has just mapped. Binaries live as long as their set. */
struct binary *binary_set_open(struct binary_set *set, struct known_owner *owner,
			       const struct perf_record *record);

/* A binary without a file, such as "[kernel]". */
struct binary *binary_set_named(struct binary_set *set, enum module_kind kind, const char *name);

/* Gives a file that the set takes over, or NULL. `build_id` may be NULL. */
typedef struct elf_file *recorded_file_finder(void *context, const struct mapping_record *mapping,
					      const char *build_id);

/* For a mapping that another tool recorded. `find` is asked once for each binary. */
struct binary *binary_set_open_recorded(struct binary_set *set,
					const struct mapping_record *mapping, const char *build_id,
					recorded_file_finder *find, void *context);
