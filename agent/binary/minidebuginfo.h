/* Fedora and its relatives keep a stripped binary's symbols in an xz-packed ELF file inside it. */
#pragma once

#include "agent/binary/elf_file.h"

/* Opens the file in .gnu_debugdata, or returns NULL. */
struct elf_file *minidebuginfo_open(const struct elf_file *binary);
