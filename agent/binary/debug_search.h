/* Finding the separate debug file of a binary. Only one that is proven to match is accepted. */
#pragma once

#include <elfutils/libdw.h>

#include "agent/binary/directory_index.h"
#include "agent/binary/elf_file.h"
#include "agent/process/file_owner.h"

/* Immutable once made, so threads can share it. */
struct debug_search {
	char *symbol_dir; /* or NULL */
	struct directory_index symbol_files;
	struct text_list build_ids; /* of those files, or "", if they were indexed */
};

void debug_search_init(struct debug_search *search, const char *symbol_dir);
void debug_search_deinit(struct debug_search *search);

/* Opens every file of the symbol directory, so that they are found whatever their names. */
void debug_search_index_build_ids(struct debug_search *search);

/* Appends the paths at which a file with that build id may be. */
void debug_search_list_by_build_id(const struct debug_search *search, const char *build_id,
				   struct text_list *paths);

/* Where a binary was, for finding what lies beside it. */
struct binary_place {
	const char *path; /* as its process saw it */
	const char *root; /* a path to that process's root, if it is not ours; else NULL */
	const struct file_owner *owner; /* of that process, as in owned_path.h; may be NULL */
};

struct debug_match {
	struct elf_file *file; /* or NULL */
	char *path;
	char *refused_path; /* a file with the right name from another build, if none matched */
};

/* Looks by build id and by debug link: in the symbol directory, beside it, and in /usr/lib/debug.
 */
struct debug_match debug_search_find(const struct debug_search *search,
				     const struct elf_file *binary, struct binary_place place);

/* Finds the file that dwz moved shared debug info to, for `file` at `place`. */
struct debug_match debug_search_find_shared(const struct debug_search *search,
					    const struct elf_file *file, struct binary_place place);

/* The build id of that file, or NULL if there is none. The caller frees it. */
char *debug_search_shared_build_id(const struct elf_file *file);

void debug_match_deinit(struct debug_match *match);
DEFINE_AUTO_DEINIT(debug_match)
