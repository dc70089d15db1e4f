/* libdw opens a unit's .dwo file by itself, with whatever rights the thread has. This looks first.
 */
#pragma once

#include "agent/binary/debug_search.h"

/*
 * Whether every file that libdw would try for a unit of `file` is absent, or is a plain one that
 * `owner` may read. Appends the user ids that those files belong to.
 */
bool split_dwarf_may_open(const struct elf_file *file, Dwarf_Die *unit,
			  const struct file_owner *owner, struct number_list *authors);
