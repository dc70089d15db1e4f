/* Finds the binaries of a profile that was made elsewhere, or earlier. */
#pragma once

#include "agent/binary/debug_search.h"

struct binary_finder {
	struct debug_search search;
	const char *source_dir; /* borrowed; or NULL */
	bool is_sealed;		/* nothing of this machine may be used */
};

/* Either folder may be NULL. */
void binary_finder_init(struct binary_finder *finder, const char *symbol_dir,
			const char *source_dir, bool is_sealed);
void binary_finder_deinit(struct binary_finder *finder);
DEFINE_AUTO_DEINIT(binary_finder)

/*
 * A file with that build id, or NULL. It looks at `path`, in the symbol directory, and in the
 * caches of perf and of the system, and prefers a program to a debug file, which has no code.
 */
struct elf_file *binary_finder_by_id(const struct binary_finder *finder, const char *path,
				     const char *build_id);

/* For want of a build id: the one file in the symbol directory that ends most like `path`, or NULL.
 */
struct elf_file *binary_finder_by_name(const struct binary_finder *finder, const char *path);
