/* Opening a file's DWARF without paying for what a profiler never reads. */
#pragma once

#include <elfutils/libdw.h>

#include "agent/binary/elf_file.h"

enum debug_use {
	DEBUG_FOR_NAMES,
	DEBUG_FOR_FRAMES
};

/*
 * Like dwarf_begin_elf(), and at most once for a file. libdw would inflate every compressed section
 * with zlib; this leaves out those that `use` does not need, and inflates the rest faster.
 * A file that dwz has shared is not opened: give it with dwarf_setalt().
 */
Dwarf *debug_sections_open(struct elf_file *file, enum debug_use use);
